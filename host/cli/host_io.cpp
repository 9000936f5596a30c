#include "host/cli/host_io.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace fuelsh::cli {

int open_to_write(const std::string& path) {
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (fd < 0) fail_to("write", path);
  return fd;
}

void write_fully(int fd, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count >= 0) bytes.remove_prefix(static_cast<size_t>(count));
    else if (errno != EINTR) fail_to("write", name);
  }
}

}  // namespace fuelsh::cli
