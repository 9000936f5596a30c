// The index: every tracked path in byte order, with the version that the next commit will have.
//
// Two things in it make `git status` cheap on a large tree. Each entry has a stamp, the size and times that its file
// had when it was last known to match, so an untouched file is never read. And the index remembers the tree id of each
// folder in which nothing has been staged since, so such a folder is compared with a commit's by its id alone.
//
// A path in conflict has no entry of stage 0, but up to three others: 1 for the base, 2 for ours and 3 for theirs.
#pragma once

#include "builtins/git/store/objects.h"
#include "runtime/base/arena.h"
#include "runtime/base/map.h"

namespace fuelsh::git {

struct Entry {
  View path;
  Version version;
  uint8_t stage = 0;
  bool intent_to_add = false;  // git add -N
  bool assume_unchanged = false;
  bool skip_worktree = false;
  const char* stamp = nullptr;  // as the file holds it; with none, the contents must be compared
};

// What a stamp says of a file.
enum class Freshness : uint8_t { Same, Different, Unknown };

class Index : public Allocated {
 public:
  using Entries = std::span<Entry* const>;

  Index() = default;
  Index(Objects& objects, const Id& tree);
  // `written` is the time of the file.
  Index(Bytes file, Nanoseconds written);
  String serialize() const;

  // A span lasts until the next change, and an entry for as long as the index.
  Entries entries() const { return entries_; }
  Entries at(View path) const;
  Entries under(View folder) const;
  Entry* find(View path, int stage = 0) const;
  bool has_conflicts() const;

  // Replaces what it cannot stand beside: other stages, a file where it needs a folder, and the reverse.
  Entry& put(View path, const Version& version, int stage = 0);
  void remove(View path);
  void stamp(Entry& entry, const Stat& stat);
  static Freshness freshness(const Entry& entry, const Stat& stat);

  // The id of a folder's tree, if it is known.
  Id known_tree(View folder) const;
  Id write_tree(Objects& objects);

  bool changed = false;

 private:
  void read_known_trees(View data);
  void append_known_trees(String& out, View folder, Entries below) const;
  Id write_folder(Objects& objects, View folder, Entries below);
  size_t lower_bound(View path) const;
  void erase(Entries range);
  void forget_trees_above(View path);

  Bytes file_;
  Arena arena_;
  Vector<Entry*> entries_;
  StringMap<Id> trees_;
};

// Takes the entries of the folder `name` off the front; `offset` is where that name starts in their paths.
Index::Entries take_folder(Index::Entries& entries, size_t offset, View name);

}  // namespace fuelsh::git
