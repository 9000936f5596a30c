// Merging two sets of edits to one text.
#pragma once

#include "builtins/git/diff/edits.h"

namespace fuelsh::git {

// What becomes of lines that both sides changed.
enum class Favour : uint8_t { Neither, Ours, Theirs, Both };
enum class ConflictStyle : uint8_t { Merge, Diff3, ZealousDiff3 };

struct TextMergeRules {
  View base_label;
  View our_label;
  View their_label;
  Algorithm algorithm = Algorithm::Histogram;
  Favour favour = Favour::Neither;
  ConflictStyle style = ConflictStyle::Merge;
  size_t marker_size = 7;
};

struct MergedText {
  String text;
  bool clean = true;
};

MergedText merge_text(View base, View ours, View theirs, const TextMergeRules& rules);

}  // namespace fuelsh::git
