#include "host/batch/host_files.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cstring>
#include <fuelsh/common.hpp>

namespace fuelsh {
namespace {

// Whether the call that has just failed is worth making again. Whoever shares the descriptor may have made it
// non-blocking, as Node does.
bool may_retry(int fd, short event) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd watched{.fd = fd, .events = event};
  return poll(&watched, 1, -1) >= 0 || errno == EINTR;
}

}  // namespace

OwnedFile::~OwnedFile() {
  if (fd >= 0) close(fd);
}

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
    if (!may_retry(fd, POLLIN)) fail_to("read", name);
  }
  into.append(block, static_cast<size_t>(count));
  return count > 0;
}

std::string read_if_there(const std::string& path) {
  const OwnedFile file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  char block[8 << 10];
  const ssize_t count = file.fd < 0 ? 0 : read(file.fd, block, sizeof block);
  return {block, count > 0 ? static_cast<size_t>(count) : 0};
}

void write_fully(int fd, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count >= 0) bytes.remove_prefix(static_cast<size_t>(count));
    else if (!may_retry(fd, POLLOUT)) fail_to("write", name);
  }
}

void confirm_written(int fd, std::string_view name) {
  if (const int copy = dup(fd); copy >= 0 && close(copy) != 0 && errno != EINTR) fail_to("write", name);
}

}  // namespace fuelsh
