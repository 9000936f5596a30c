// The files of the working tree. A tracked path never leads through a symbolic link: what lies beyond one is missing.
#pragma once

#include "builtins/git/store/repository.h"

namespace fuelsh::git {

// Looks at files. It remembers the last folder, so paths in order cost one lookup each.
class Inspector {
 public:
  explicit Inspector(Repository& repo) : repo_(repo) {}

  std::optional<Stat> stat(View path);
  // What the working tree has for this entry: its version, nothing, or a mode with no id for a file that differs.
  // Renews the stamp of a file that had to be read and is the same.
  Version current(Entry& entry);
  // A missing file is clean too, since nothing would be lost.
  bool is_clean(Entry& entry);

 private:
  Repository& repo_;
  String folder_;
  InodeNumber inode_ = 0;
  uint64_t serial_ = 0;
  Errno refusal_ = Errno::Ok;  // if the last path led through a folder that the user may not enter
};

// 0 for what git cannot track. `old_mode` decides where core.fileMode is off.
uint32_t mode_of(Repository& repo, const Stat& stat, uint32_t old_mode);
// The commit that a repository inside the working tree has checked out; no id if there is none.
Id submodule_head(Repository& repo, View path);
Bytes read_working_file(Repository& repo, View path);
// A file's contents or a link's target, as its blob would have them.
Bytes read_as_blob(Repository& repo, View path, bool warn = false);
// Stores the file, and puts it in the index.
void stage_file(Repository& repo, Index& index, View path, const Stat& stat);

// These replace whatever is in the way.
void write_contents(Repository& repo, View path, uint32_t mode, Bytes blob);
void check_out(Repository& repo, Entry& entry);
// With the folders that this leaves empty, but for the one where the user stands.
void remove_tracked(Repository& repo, View path);

}  // namespace fuelsh::git
