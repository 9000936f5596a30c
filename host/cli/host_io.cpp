#include "host/cli/host_io.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <fuelsh/fuelsh.hpp>

namespace fuelsh::cli {
namespace {

[[noreturn]] void fail(std::string_view verb, std::string_view name) {
  throw Error("cannot " + std::string(verb) + " " + std::string(name) + ": " + std::strerror(errno));
}

}  // namespace

int open_to_read(const std::string& path) {
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) fail("read", path);
  return fd;
}

int open_to_write(const std::string& path) {
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (fd < 0) fail("write", path);
  return fd;
}

bool read_more(int fd, std::string& into, std::string_view name) {
  char block[64 << 10];
  ssize_t count = 0;
  while ((count = read(fd, block, sizeof block)) < 0) {
    if (errno != EINTR) fail("read", name);
  }
  into.append(block, static_cast<size_t>(count));
  return count > 0;
}

void write_fully(int fd, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count >= 0) bytes.remove_prefix(static_cast<size_t>(count));
    else if (errno != EINTR) fail("write", name);
  }
}

}  // namespace fuelsh::cli
