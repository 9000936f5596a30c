#include "builtins/support/zone_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace fuelsh {

std::optional<size_t> copy_zone_file(const char* path, std::span<char> into) {
  const int fd = ::open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM)) return std::nullopt;
  if (fd < 0) return 0;
  const ssize_t size = ::read(fd, into.data(), into.size());
  ::close(fd);
  return size > 0 ? static_cast<size_t>(size) : 0;
}

}  // namespace fuelsh
