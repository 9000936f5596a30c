// Showing changes, in the forms that the settings ask for.
#pragma once

#include "builtins/git/diff/stat.h"

namespace fuelsh::git {

// Takes whole lines.
using Sink = FunctionRef<void(View text)>;

struct DiffResult {
  bool differs = false;        // not if all that changed is ignored
  bool has_blemishes = false;  // for --check
};

DiffResult print_changes(Repository& repo, const DiffSettings& settings, Changes& changes, Sink sink);
DiffResult print_changes(Repository& repo, const DiffSettings& settings, Changes& changes);
// " create mode 100644 a\n" and its like; empty for an ordinary change.
String summary_line(Repository& repo, const Change& change);
// What is wrong with the blanks of an added line, such as "trailing whitespace"; or nothing.
String whitespace_faults(View line);

// A merge's result against all of its parents at once, leaving out what was simply taken from one of them.
// Empty if that leaves nothing.
String combined_patch(Repository& repo, const DiffSettings& settings, std::span<Side> parents, Side& result,
                      bool dense);

}  // namespace fuelsh::git
