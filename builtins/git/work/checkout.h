// Moving the index and the working tree from one tree to another. The caller holds the index's lock, and saves it.
#pragma once

#include "builtins/git/work/changes.h"

namespace fuelsh::git {

// Whose words a refusal has. A trial has none.
enum class Purpose : uint8_t { Checkout, Merge, Reset, Trial };

// Keeps the user's own changes. If one would be lost, it says so, changes nothing and gives false.
bool switch_trees(Repository& repo, const Id& from, const Id& to, Purpose purpose);
// Drops them, as `reset --hard`.
void force_tree(Repository& repo, const Id& tree);
// Drops what is staged and keeps what is not, as `reset --merge`.
bool back_out_to(Repository& repo, const Id& tree);
// Leaves the working tree alone.
void reset_index(Repository& repo, const Id& tree, const Pathspec& pathspec = {});

// The same, but new files and conflicts stay.
void unstage_all_but_new(Repository& repo, const Id& tree);
// The paths that are in conflict.
Vector<View> unmerged_paths(Repository& repo);

}  // namespace fuelsh::git
