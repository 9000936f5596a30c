#include "host/cli/host_io.h"

#include <fcntl.h>

#include <cstdio>

namespace fuelsh::cli {

int open_to_write(const std::string& path) {
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (fd < 0) fail_to("write", path);
  return fd;
}

void report_failure(const std::exception& error) {
  const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  std::fprintf(stderr, "fuelsh: %s\n", no_memory ? "the host is out of memory" : error.what());
}

void note(std::string_view text) {
  std::fprintf(stderr, "fuelsh: note: %.*s\n", static_cast<int>(text.size()), text.data());
}

}  // namespace fuelsh::cli
