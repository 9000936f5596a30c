#pragma once

#include "builtins/git/diff/hunks.h"

namespace fuelsh::git {

// A hunk's lines as --word-diff shows them: "a [-b-]{+c+} d".
String word_diff(const TextDiff& diff, const TextDiff::Hunk& hunk);

}  // namespace fuelsh::git
