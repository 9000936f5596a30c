// The matcher of last resort for a regular program. It follows all paths side by side, so it is slow, but its memory
// does not grow with the text.
#pragma once

#include "runtime/regex/program.h"

namespace fuelsh::re {

// Finds what the backtracker would: the first match that starts `within` the text, and takes nothing past that.
bool search_in_lockstep(const Program& program, std::string_view text, RegexSpan within, std::span<RegexSpan> groups);

// Fills in `groups` from the slots of a match that ends at `end`.
void report_slots(const Program& program, const size_t* slots, size_t end, std::span<RegexSpan> groups);

}  // namespace fuelsh::re
