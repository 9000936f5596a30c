// A run of changed lines can move by one if the line that it would gain equals the line that it would lose. It goes
// where it faces a change on the other side; failing that, where blank lines and indentation suggest that a block
// starts.
#include <algorithm>

#include "builtins/git/diff/edits.h"

namespace fuelsh::git {
namespace {

constexpr int kBlankLine = -1;

// The marked lines between two unmarked ones. Both sides have as many runs, counting the empty ones.
struct MarkedRun : Range {
  explicit MarkedRun(const MarkedLines& lines) : side(lines) { grow_down(); }

  void grow_down() {
    for (; side.marked(end); ++end) owe(price::kStep);
  }
  void grow_up() {
    for (; side.marked(begin - 1); --begin) owe(price::kStep);
  }
  void next() {
    begin = ++end;
    grow_down();
  }
  void previous() {
    end = --begin;
    grow_up();
  }

  const MarkedLines& side;
};

int indent_of(View line) {
  constexpr int kDeepest = 200;
  int indent = 0;
  for (const char c : line) {
    owe(price::kStep);
    if (!is_blank(c) && c != '\r' && c != '\n') return indent;
    indent += c == ' ' ? 1 : c == '\t' ? 8 - indent % 8 : 0;
    if (indent >= kDeepest) return kDeepest;
  }
  return kBlankLine;
}

struct Surroundings {
  int blanks = 0;
  int indent = kBlankLine;  // of the first line past them
};

Surroundings look_from(std::span<const View> lines, Line start, Line direction) {
  constexpr int kMostBlanks = 20;
  Surroundings seen;
  for (Line line = start; line >= 0 && line < std::ssize(lines); line += direction) {
    seen.indent = indent_of(lines[static_cast<size_t>(line)]);
    if (seen.indent != kBlankLine) break;
    if (++seen.blanks == kMostBlanks) return {kMostBlanks, 0};
  }
  return seen;
}

// Lower is better. The weights are those that git's results follow.
struct Badness {
  int indent = 0;
  int penalty = 0;

  void add_cut(std::span<const View> lines, Line cut) {
    const bool at_end = cut >= std::ssize(lines);
    const int own = at_end ? kBlankLine : indent_of(lines[static_cast<size_t>(cut)]);
    const Surroundings above = look_from(lines, cut - 1, -1);
    const Surroundings below = look_from(lines, cut + 1, 1);
    const int blanks_below = own == kBlankLine ? 1 + below.blanks : 0;
    const int blanks = above.blanks + blanks_below;
    const int depth = own != kBlankLine ? own : below.indent;
    indent += depth;
    penalty += (cut == 0 ? 1 : 0) + (at_end ? 21 : 0) - 30 * blanks + 6 * blanks_below;
    if (depth == kBlankLine || above.indent == kBlankLine || depth == above.indent) return;
    if (depth > above.indent) penalty += blanks > 0 ? 10 : -4;
    else penalty += blanks > 0 ? 17 : below.indent > depth ? 24 : 23;
  }
  bool no_worse_than(const Badness& other) const {
    return 60 * (int{indent > other.indent} - int{indent < other.indent}) + penalty - other.penalty <= 0;
  }
};

Line best_end(std::span<const View> lines, Range run, Line earliest_end) {
  constexpr Line kFurthest = 100;
  Line best = -1;
  Badness least;
  for (Line end = std::max({earliest_end, run.begin - 1, run.end - kFurthest}); end <= run.end; ++end) {
    charge(4 * price::kItem);
    Badness badness;
    badness.add_cut(lines, end);
    badness.add_cut(lines, end - run.size());
    if (best >= 0 && !badness.no_worse_than(least)) continue;
    best = end;
    least = badness;
  }
  return best;
}

}  // namespace

void slide_runs(MarkedLines& side, const MarkedLines& other, bool follows_indents) {
  MarkedRun run(side);
  MarkedRun facing(other);
  const auto slide_up = [&] {
    charge(price::kItem);
    if (run.begin == 0 || side[run.begin - 1] != side[run.end - 1]) return false;
    side.mark(--run.begin);
    side.mark(--run.end, false);
    run.grow_up();
    facing.previous();
    return true;
  };
  const auto slide_down = [&] {
    charge(price::kItem);
    if (run.end == side.size() || side[run.begin] != side[run.end]) return false;
    side.mark(run.begin++, false);
    side.mark(run.end++);
    run.grow_down();
    facing.next();
    return true;
  };
  for (; run.begin <= side.size(); run.next(), facing.next()) {
    charge(price::kStep);
    if (run.empty()) continue;
    Line earliest_end = 0;
    bool can_face_a_change = false;
    // Sliding may join it to its neighbours, and then there is more room.
    for (Line size = 0; size != run.size();) {
      size = run.size();
      while (slide_up()) continue;
      earliest_end = run.end;
      can_face_a_change = !facing.empty();
      while (slide_down()) can_face_a_change |= !facing.empty();
    }
    if (run.end == earliest_end) continue;
    if (can_face_a_change) {
      while (facing.empty() && slide_up()) continue;
    } else if (follows_indents) {
      for (const Line end = best_end(side.lines, run, earliest_end); run.end > end && slide_up();) continue;
    }
  }
}

}  // namespace fuelsh::git
