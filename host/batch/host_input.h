// Reading the host's own files. Each call retries when interrupted, and throws Error naming the file.
#pragma once

#include <string>
#include <string_view>

namespace fuelsh {

// Closes its descriptor.
struct OwnedFile {
  explicit OwnedFile(int descriptor) : fd(descriptor) {}
  ~OwnedFile();
  OwnedFile(const OwnedFile&) = delete;
  OwnedFile& operator=(const OwnedFile&) = delete;

  const int fd;
};

// "cannot VERB NAME: " and the reason that errno gives.
[[noreturn]] void fail_to(std::string_view verb, std::string_view name);

int open_to_read(const std::string& path);
// Appends what one read gives; false at the end.
bool read_more(int fd, std::string& into, std::string_view name);

}  // namespace fuelsh
