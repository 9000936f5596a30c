// Which lines changed between two texts. Of the many right answers it gives git's, since patches are compared as text.
//
// Lines become numbers, equal for equal lines. One of three searches marks the lines of each side that changed. Then
// each run of marks, which can often slide up or down to the same effect, is moved to where it reads best.
#pragma once

#include <span>

#include "builtins/diff/compare.h"
#include "builtins/git/base/text.h"

namespace fuelsh::git {

using diff::Lines;
using diff::Range;
using diff::split_lines;
using Line = diff::Index;  // a line's number, from 0
using Edit = diff::Change;

enum class Algorithm : uint8_t { Myers, Minimal, Patience, Histogram };
// In rising order of what is ignored.
enum class Blanks : uint8_t { Exact, Returns, Trailing, Amount, All };

struct LineRules {
  Algorithm algorithm = Algorithm::Myers;
  Blanks blanks = Blanks::Exact;
  bool follows_indents = true;
  bool without_context = false;  // git then leaves out most of a common ending, which can move a change
};

Vector<Edit> find_edits(std::span<const View> before, std::span<const View> after, const LineRules& rules);
// What is compared of a line, using `scratch` if it must.
View significant_part(View line, Blanks blanks, String& scratch);

// One side of a comparison, for the files that share the work.
struct MarkedLines {
  std::span<const View> lines;
  Vector<uint32_t> numbers;
  Vector<uint8_t> marks;

  uint32_t operator[](Line line) const { return numbers[static_cast<size_t>(line)]; }
  Line size() const { return std::ssize(numbers); }
  bool marked(Line line) const { return line >= 0 && line < size() && marks[static_cast<size_t>(line)] != 0; }
  void mark(Line line, bool changed = true) { marks[static_cast<size_t>(line)] = changed ? 1 : 0; }
};

void mark_changed_lines(MarkedLines& a, MarkedLines& b, size_t kinds, Algorithm algorithm);
void slide_runs(MarkedLines& side, const MarkedLines& other, bool follows_indents);

}  // namespace fuelsh::git
