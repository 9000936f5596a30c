// Finding what changed between two files. Of the many shortest answers, it picks the one that GNU diff does.
#pragma once

#include "builtins/diff/lines.h"

namespace fuelsh::diff {

using Index = int64_t;

// In rising order of what is ignored.
enum class Spacing : uint8_t { Exact, Tabs, Trailing, TabsAndTrailing, Amount, All };

struct Rules {
  Spacing spacing = Spacing::Exact;
  bool ignore_case = false;
  bool minimal = false;
  Index horizon = 0;  // how many lines of the common head and tail take part
  Index tab_size = 8;
};

struct Range {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }
  bool empty() const { return begin == end; }
};

// The lines of side[0] give way to those of side[1].
struct Change {
  Range side[2];
  bool ignored = false;
};

Vector<Change> find_changes(const Lines& old_lines, const Lines& new_lines, const Rules& rules);

}  // namespace fuelsh::diff
