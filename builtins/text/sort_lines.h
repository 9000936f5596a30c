// A stable radix sort of lines, seven bytes of key at a time.
#pragma once

#include "builtins/text/sort_key.h"

namespace fuelsh {

struct SortedLine {
  uint64_t word;  // the part of the key that is being compared
  uint32_t index;
  bool repeats;  // equal, in every key, to the line before it
};

// Lines in sorted order lie all over memory: this asks for those that come soon after `at`.
[[gnu::always_inline]] inline void prefetch_after(std::span<const SortedLine> order, size_t at,
                                                  const std::string_view* texts, size_t offset = 0) {
  constexpr size_t kAhead = 12;
  if (at + 2 * kAhead < order.size()) __builtin_prefetch(&texts[order[at + 2 * kAhead].index]);
  if (at + kAhead >= order.size()) return;
  const std::string_view text = texts[order[at + kAhead].index];
  __builtin_prefetch(text.data() + offset);
  __builtin_prefetch(text.data() + std::min(text.size(), offset + 64));
}

// A later key is worked out only for lines that the earlier ones leave tied.
Vector<SortedLine> sort_lines(std::span<const std::string_view> lines, std::span<const SortKey> keys);

}  // namespace fuelsh
