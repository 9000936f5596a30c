// The files that a worker may read, through Landlock: a seccomp filter cannot see a path.
#pragma once

#include <span>

#include "host/batch/host_files.h"

namespace fuelsh {

// The mounted folders, the libraries, the time zones and, with a network, what finds and trusts a server.
class ReadableFiles {
 public:
  ReadableFiles(std::span<const int> folders, bool network, const std::string& ca_file);

  // False on a kernel without Landlock, where `enforce` does nothing.
  bool enforced() const { return version_ > 0; }
  bool forbids_all_writing() const;
  int descriptor() const { return rules_.fd; }
  // For the rest of this process's life. Throws Error if the kernel refuses.
  void enforce() const;

 private:
  void allow(int fd) const;
  void allow(const char* path) const;
  void allow_libraries() const;

  long version_;
  OwnedFile rules_;
};

}  // namespace fuelsh
