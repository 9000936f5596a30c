// Walking a tree of files in name order: metered, without recursion, and safe while the tree changes.
//
//   for (TreeWalk walk(process.files, root); walk.next();) {
//     if (walk.visit() == Visit::Error) process.report(walk.path(), walk.error());
//     else if (walk.visit() == Visit::File) use(walk.path(), walk.stat());
//   }
#pragma once

#include "runtime/vfs/files.h"

namespace fuelsh {

// The -P, -H and -L of find and cp.
enum class FollowLinks : uint8_t { Never, Operands, Always };

enum class Visit : uint8_t {
  File,   // anything but a directory, a dangling link too
  Enter,  // a directory, before its entries
  Leave,  // the same, after them
  Error,  // a directory that is its own ancestor gives Errno::LinkLoop
};

// As rm, du and chmod name a root: "d///" is "d/".
inline std::string_view with_one_last_slash(std::string_view path) {
  while (path.size() > 2 && path.ends_with("//")) path.remove_suffix(1);
  return path;
}

class TreeWalk {
 public:
  TreeWalk(Files& files, std::string_view root, FollowLinks follow = FollowLinks::Never)
      : files_(files), path_(root), follow_(follow) {}

  // False at the end.
  bool next();
  // After Enter: passes over the directory's entries. Leave still follows.
  void skip() { skipped_ = true; }

  Visit visit() const { return visit_; }
  // The root as given, and the names below it. The views last until next().
  std::string_view path() const { return path_; }
  std::string_view name() const { return depth_ == 0 ? base_name(path_) : path().substr(name_start_); }
  // The path below the root; empty for the root itself.
  std::string_view relative_path() const { return depth_ == 0 ? "" : path().substr(relative_start_); }
  size_t depth() const { return depth_; }
  const Stat& stat() const { return stat_; }
  Errno error() const { return error_; }
  // Of an Error: it is the directory just entered, whose entries cannot be read. Leave still follows.
  bool is_unreadable() const { return visit_ == Visit::Error && levels_.size() > depth_; }
  // Of an Error: its directory may be read but not searched, so stat() has only its type.
  bool is_out_of_reach() const { return visit_ == Visit::Error && stat_.links == 0; }

 private:
  struct Level {
    Stat stat;
    uint64_t serial;
    size_t path_size;
    size_t name_start;
    size_t first_name;  // offsets in names_
    size_t next_name;
  };

  bool arrive(Result<Stat> found);
  Errno list_entries();
  bool leave();

  Files& files_;
  String path_;
  String names_;  // each open directory's entries as they were on entering it, ended by NULs
  Vector<Level> levels_;
  Stat stat_;
  size_t depth_ = 0;
  size_t name_start_ = 0;
  size_t relative_start_ = 0;
  FollowLinks follow_;
  Visit visit_ = Visit::File;
  Errno error_ = Errno::Ok;
  bool started_ = false;
  bool skipped_ = false;
};

}  // namespace fuelsh
