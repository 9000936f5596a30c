// What differs between two of: a tree, the index and the working tree. Status, diff, checkout and merge all start here.
#pragma once

#include "builtins/git/work/pathspec.h"

namespace fuelsh::git {

struct Side {
  String path;
  Version version;
  bool on_disk = false;  // then it may have no id yet
};

struct Change {
  Side before;
  Side after;
  bool unmerged = false;
  int similarity = 0;  // of a rename, in percent

  View path() const { return after.version ? after.path : before.path; }
  bool renamed() const { return similarity > 0; }
  // A, D, M, R, T or U.
  char letter() const;
};

// In the order of their paths.
using Changes = Vector<Change>;

Changes compare_trees(Repository& repo, const Id& before, const Id& after, const Pathspec& pathspec = {});
Changes compare_tree_to_index(Repository& repo, const Id& tree, const Pathspec& pathspec = {});
// A path in conflict is unmerged, and then compared once more as that stage has it.
Changes compare_index_to_files(Repository& repo, const Pathspec& pathspec = {}, int stage = 2);
Changes compare_tree_to_files(Repository& repo, const Id& tree, const Pathspec& pathspec = {});

// For a submodule, a line that names its commit. Fills in the id of what is on disk.
Bytes contents_of(Repository& repo, Side& side);
// Brings the index up to date with changes of the working tree.
void stage_changes(Repository& repo, const Changes& changes);
void sort_by_path(Changes& changes);

}  // namespace fuelsh::git
