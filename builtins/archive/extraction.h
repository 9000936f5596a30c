// Putting an archive's members into the file system, and nowhere but under the target (L-ARC-001).
#pragma once

#include "runtime/process/process.h"

namespace fuelsh {

bool climbs_out(std::string_view name);
// What follows the leading slashes and the last ".." of a name.
std::string_view without_unsafe_prefix(std::string_view name);
std::string_view without_trailing_slashes(std::string_view name);

// Makes the folders that lead to `name` inside `target`. None of them may be a symbolic link, which an earlier member
// could have pointed anywhere.
Errno make_parents(Files& files, std::string_view target, std::string_view name);
// Removes what has the name, so that nothing is written through a link.
Errno clear_place(Files& files, std::string_view path);
Errno make_folder(Files& files, std::string_view path);

// Times outside the years 1678 to 2261 stop at the edge.
Nanoseconds file_time(int64_t seconds, int32_t nanoseconds = 0);

// A folder's mode and time are set last, since filling it changes them.
class FolderStamps {
 public:
  void add(Files& files, std::string_view path, uint32_t mode, std::optional<Nanoseconds> modified);
  void apply(Files& files, FunctionRef<void(std::string_view path, Errno error)> report) const;

 private:
  struct Folder {
    String path;
    InodeNumber inode;
    uint32_t mode;
    std::optional<Nanoseconds> modified;
  };
  Vector<Folder> folders_;
};

}  // namespace fuelsh
