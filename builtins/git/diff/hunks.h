// Edits gathered into hunks, with the lines around them.
#pragma once

#include "builtins/git/diff/edits.h"
#include "builtins/git/diff/headings.h"

namespace fuelsh::git {

struct HunkRules : LineRules {
  Line context = 3;
  Line joined_gap = 0;  // hunks no further apart than this are one
  bool ignores_blank_lines = false;
  bool whole_functions = false;
};

class TextDiff {
 public:
  struct Hunk {
    Range side[2];
    std::span<const Edit> edits;
  };

  TextDiff(View old_text, View new_text, const HunkRules& rules, const Headings& headings = {});

  String header(const Hunk& hunk);
  // With ' ', '-' or '+', and the line's number on its own side; for context, on the new one.
  void for_each_line(const Hunk& hunk, FunctionRef<void(char mark, View text, Line number)> visit) const;

  Lines before;
  Lines after;
  Vector<Hunk> hunks;

 private:
  size_t last_of_hunk(size_t first) const;
  size_t take_in_functions(Hunk& hunk, size_t first, size_t last) const;
  bool starts_function(Line line) const { return headings_.heading_in(before[static_cast<size_t>(line)]).has_value(); }

  HunkRules rules_;
  Headings headings_;
  Vector<Edit> edits_;
  Line searched_ = 0;  // for a heading
  View heading_;
};

}  // namespace fuelsh::git
