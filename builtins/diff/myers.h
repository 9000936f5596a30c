// Myers' search for a shortest edit script, in linear space.
#pragma once

#include <span>

#include "builtins/diff/compare.h"

namespace fuelsh::diff {

// A file as a sequence of numbers, one for each kind of line.
struct Sequence {
  Vector<uint32_t> items;
  Vector<uint8_t> edited;  // filled in by the search
};

// Unless `minimal`, a search that grows too costly settles for a longer script.
void mark_edits(Sequence& a, Sequence& b, bool minimal);

}  // namespace fuelsh::diff
