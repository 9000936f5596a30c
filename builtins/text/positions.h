// Lists such as 1,3-5,8-, as cut and numfmt take them.
#pragma once

#include "builtins/support/utility.h"

namespace fuelsh {

// From 1, and inclusive.
struct PositionRange {
  static constexpr uint64_t kOpen = UINT64_MAX;
  uint64_t first;
  uint64_t last;
};
using Positions = Vector<PositionRange>;

// In order, with overlaps merged. Reports a bad list as a usage error.
std::optional<Positions> parse_positions(Process& process, std::string_view list, bool fields,
                                         bool dash_is_all = false);
Positions complement_of(const Positions& positions);

}  // namespace fuelsh
