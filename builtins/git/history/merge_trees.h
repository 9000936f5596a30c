// Merging two trees over a base, in memory, and then bringing the result into the index and the working tree.
#pragma once

#include "builtins/git/base/options.h"
#include "builtins/git/diff/merge_text.h"
#include "builtins/git/store/repository.h"

namespace fuelsh::git {

struct MergeRules : TextMergeRules {
  MergeRules(Repository& repo, View base, View ours, View theirs);
  // Takes the values of -X.
  void read_strategy_options(const Options& options);

  bool finds_renames = true;
  bool is_inner = false;  // it makes the base for another merge, so conflicts stay in the text
};

struct MergedTree {
  struct Conflict {
    String path;
    Version stages[3];
  };

  Id tree;  // with conflict markers in its files
  Vector<Conflict> conflicts;
  String messages;
};

MergedTree merge_trees(Repository& repo, const Id& base, const Id& ours, const Id& theirs, const MergeRules& rules);
// Several bases are first merged with each other.
MergedTree merge_commits(Repository& repo, Commit* ours, Commit* theirs, MergeRules rules);
// False, after saying why, if the user's own changes are in the way.
bool check_out_merge(Repository& repo, const Id& ours, const MergedTree& merged);
// "\n# Conflicts:\n#\tPATH\n", for the message of the commit to come.
String conflicts_comment(const MergedTree& merged);

}  // namespace fuelsh::git
