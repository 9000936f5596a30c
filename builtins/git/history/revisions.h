// What the names on a command line mean: HEAD~2, v1^{tree}, main@{1}, HEAD:README, a..b and their like.
#pragma once

#include "builtins/git/base/options.h"
#include "builtins/git/store/repository.h"

namespace fuelsh::git {

// These give no id, or null, for a name that means nothing of the kind.
Id object_named(Repository& repo, View name);
Id tree_named(Repository& repo, View name);
Commit* commit_named(Repository& repo, View name);
// The whole name of the ref that is meant, before any symbolic ref is followed; else empty.
String ref_named(Repository& repo, View name);
// Replaces "-" and @{-N} with what was checked out then.
String with_history_expanded(Repository& repo, View name);
// Where a branch may start, A...B stands for the one merge base of the two. Any other name is left as it is.
String with_merge_base_found(Repository& repo, View name);
// The ref that a branch follows, whether or not it exists; else empty. The branch's name is short.
String upstream_of(Repository& repo, View branch);
// Explains why a word is neither a revision nor a path.
[[noreturn]] void die_of_unknown_name(Repository& repo, View name);
// Whether a word can stand for paths with no "--" before it.
bool could_be_path(Repository& repo, View word);
void require_not_a_path(Repository& repo, View revision);

struct Tip {
  Id id;
  String name;
  bool excluded = false;
  bool left = false;  // of a...b
};

// One revision or range. False if the word is neither.
bool add_tips(Repository& repo, View word, Vector<Tip>& tips);

// Operands that start with revisions and end with paths.
struct Revisions {
  Revisions(Repository& repo, const Options& options);

  Vector<Tip> tips;
  Vector<View> paths;
  bool any_given = false;  // --all counts, even if it finds nothing
};
inline constexpr View kTipOptions = "all branches? tags? remotes? not";

}  // namespace fuelsh::git
