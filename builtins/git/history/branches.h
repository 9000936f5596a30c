// Making branches, what they follow, and the files that say that a merge or a pick is under way.
#pragma once

#include "builtins/git/base/options.h"
#include "builtins/git/store/repository.h"

namespace fuelsh::git {

// The whole name for a branch that is about to be made. Dies if it is bad, or taken and not to be replaced.
String new_branch_ref(Repository& repo, View name, bool replaces);
// By --track or --no-track.
std::optional<bool> tracking_choice(const Options& options);
// With no word on `tracks`, it follows its start if that is a remote's branch.
void create_branch(Repository& repo, View name, View start, bool replaces, std::optional<bool> tracks, bool quiet);
// False if `upstream`, a whole name, is no branch of this repository or of a remote.
bool set_upstream(Repository& repo, View branch, View upstream, bool quiet);

struct Tracking {
  // The branch's name is short.
  Tracking(Repository& repo, View branch);
  // "ahead 1, behind 2", "gone" or nothing.
  String briefly() const;
  // "Your branch is ...\n"; nothing if it follows none.
  String at_length(bool hints) const;

  String upstream;  // short; empty if there is none
  bool gone = false;
  size_t ahead = 0;
  size_t behind = 0;
};

// "HEAD detached at NAME" or "from NAME"; empty if the log does not tell.
String detached_head_note(Repository& repo);

void forget_merge(Repository& repo);
// A merge, a cherry-pick and a revert alike. A series of picks goes too, once it has come to its last.
void forget_work_in_progress(Repository& repo);
// "Committing", "Merging" and so on: dies if a path is in conflict.
void require_no_conflicts(Repository& repo, View activity,
                          View last_words = "Exiting because of an unresolved conflict.");

}  // namespace fuelsh::git
