// The files under .git.
//
// git writes NAME.lock and renames it, so that a killed command leaves the old file or the new. Here one write cannot
// be interrupted, by a trap or by another task, so files are replaced in place, and a trap leaves no lock file behind
// to block the next command. Objects are written before the index or ref that names them.
#pragma once

#include "builtins/git/base/text.h"
#include "runtime/process/process.h"

namespace fuelsh::git {

// Nothing unless it is a regular file.
std::optional<Bytes> read_file(Files& files, View path);
// Its first line; empty if there is no such file.
String read_line_of(Files& files, View path);
// These make the folders that are missing, and die on an error.
void write_file(Files& files, View path, View contents, uint32_t mode = 0666);
void make_folders(Files& files, View path);
inline bool exists(Files& files, View path) { return static_cast<bool>(files.lstat(path)); }
bool is_folder(Files& files, View path);
Vector<DirectoryEntry> list_folder(Files& files, View path);
Errno remove_tree(Files& files, View path);
// Dies if someone else's PATH.lock exists.
void check_not_locked(Files& files, View path);

// Keeps the sandbox's other git commands away from a file for as long as it lives.
class Lock : public Allocated {
 public:
  Lock(Process& process, View path);
  ~Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

  static bool is_held(Process& process, View path);

 private:
  struct Table : Container {
    Lock* first = nullptr;
  };

  String path_;
  Ref<Table> table_;
  Lock* next_ = nullptr;
};

}  // namespace fuelsh::git
