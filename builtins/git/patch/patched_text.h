// Applying hunks to a text. Unlike `patch`, git wants every line of context to match, though the hunk may have moved.
#pragma once

#include "builtins/git/diff/edits.h"
#include "builtins/git/patch/patch_file.h"

namespace fuelsh::git {

struct FitRules {
  int64_t least_context = INT64_MAX;  // -C
  bool without_context = false;       // a hunk with none need not be at an end of the file
  Blanks blanks = Blanks::Exact;
};

class PatchedText {
 public:
  struct Fit {
    Line line;  // from 0
    Line offset;
    Line context[2];  // what was left of it, before and after
    bool reduced;
  };

  // The text and the hunks must outlive it.
  PatchedText(View text, const FitRules& rules);
  std::optional<Fit> apply(const PatchHunk& hunk);
  Bytes text() const;

 private:
  std::optional<Line> find(std::span<const View> wanted, Line guess, bool at_start, bool at_end) const;
  bool matches(std::span<const View> wanted, Line at) const;

  Lines lines_;
  Vector<uint8_t> patched_;  // no other hunk may match these
  FitRules rules_;
};

}  // namespace fuelsh::git
