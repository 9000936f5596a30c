// The open files of one mounted folder. Each borrows its descriptor, as host_descriptors.h explains.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "host/api/host_descriptors.h"
#include "runtime/vfs/mount.h"

namespace fuelsh {

class OpenFiles {
 public:
  using Opener = std::function<Result<HostDescriptor>(std::string_view path, int flags)>;

  explicit OpenFiles(Opener open_beneath) : open_beneath_(std::move(open_beneath)) {}

  // Only a regular file.
  Result<std::unique_ptr<HostFile>> open(std::string_view path, HostAccess access, MountMode mode);
  // Before a change after which `path` could not be opened again: each open file at or under it keeps a descriptor
  // of its own from now on. Only so many can (L-FS-010).
  Errno pin(std::string_view path);

 private:
  class File;
  using ByPath = std::multimap<std::string_view, File*>;

  Opener open_beneath_;
  std::mutex mutex_;  // guards the rest, and each file's own descriptor
  ByPath unpinned_;   // empty unless scripts can change the folder
  int pinned_ = 0;
};

}  // namespace fuelsh
