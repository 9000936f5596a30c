// A stable radix sort of lines, seven bytes of key at a time.
#pragma once

#include "builtins/text/sort_key.h"

namespace fuelsh {

struct SortedLine {
  uint64_t word;  // the part of the key that is being compared
  uint32_t index;
  bool repeats;  // equal, in every key, to the line before it
};

// A later key is worked out only for lines that the earlier ones leave tied.
Vector<SortedLine> sort_lines(std::span<const std::string_view> lines, std::span<const SortKey> keys);

}  // namespace fuelsh
