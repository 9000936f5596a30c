#include "host/batch/host_input.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <fuelsh/common.hpp>

namespace fuelsh {

OwnedFile::~OwnedFile() { close(fd); }

void fail_to(std::string_view verb, std::string_view name) {
  throw Error("cannot " + std::string(verb) + " " + std::string(name) + ": " + std::strerror(errno));
}

int open_to_read(const std::string& path) {
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) fail_to("read", path);
  return fd;
}

bool read_more(int fd, std::string& into, std::string_view name) {
  char block[64 << 10];
  ssize_t count = 0;
  while ((count = read(fd, block, sizeof block)) < 0) {
    if (errno != EINTR) fail_to("read", name);
  }
  into.append(block, static_cast<size_t>(count));
  return count > 0;
}

}  // namespace fuelsh
