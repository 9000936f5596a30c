// The body of a binary patch: a zlib stream in base 85, on lines that each start with a letter for their length.
#pragma once

#include <span>

#include "builtins/git/store/object.h"

namespace fuelsh::git {

// "literal SIZE", the lines, and a blank one.
String binary_literal(View contents);
// Nothing if the lines are damaged, or do not hold `size` bytes.
std::optional<Bytes> decode_binary_lines(std::span<const View> lines, uint64_t size);

}  // namespace fuelsh::git
