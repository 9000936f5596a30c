// Pairing files that went with files that came: equal ones first, then those of the same name, then any that are alike.
#pragma once

#include "builtins/git/work/changes.h"

namespace fuelsh::git {

struct RenameRules {
  static constexpr int kWhole = 60000;

  int least_score = kWhole / 2;
  int64_t limit = 1000;  // the last step is left out if it would compare more than the square of this
  bool empty_files = true;
};

// A rename takes the place of its new path.
void find_renames(Repository& repo, Changes& changes, const RenameRules& rules = {});
// "dir/{old => new}"
String show_rename(Repository& repo, View from, View to);

}  // namespace fuelsh::git
