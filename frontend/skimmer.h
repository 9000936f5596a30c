// Finds the end of a function's body without making a tree, for a library whose functions are mostly never called.
//
// It knows only everyday syntax, and gives up on anything else, errors included: then the parser reads the body as
// usual. What it does accept, the parser would read to the same place with no error, no warning and no braces to
// expand. tests/skimmer_test.cpp holds the two to that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace fuelsh {

// How many levels of --max-nesting a body that is accepted may use.
inline constexpr int64_t kDeepestSkimmed = 32;

// The length of the { ... } that `text` starts with, if nothing more belongs to its command; otherwise 0.
size_t skim_group(std::string_view text, bool extglob);

}  // namespace fuelsh
