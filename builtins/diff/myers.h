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

// When a search that grows costly settles for a longer script: as GNU diff's does, or much sooner, as git's.
enum class Shortcuts : bool { Gnu, Git };

// With `minimal` it never does.
void mark_edits(Sequence& a, Sequence& b, bool minimal, Shortcuts shortcuts = Shortcuts::Gnu);

}  // namespace fuelsh::diff
