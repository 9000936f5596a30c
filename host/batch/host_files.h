// The host's own files. Each call retries when interrupted, waits for a descriptor that does not block, and throws
// Error naming the file.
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
// The start of a small file; empty if it cannot be read.
std::string read_if_there(const std::string& path);

void write_fully(int fd, std::string_view bytes, std::string_view name);
// Asks for the errors that a file system such as NFS keeps until a file is closed. The descriptor stays open.
void confirm_written(int fd, std::string_view name);

}  // namespace fuelsh
