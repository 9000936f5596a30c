// The time zones that the module carries. zones.py writes their definitions.
#pragma once

#include <span>
#include <string_view>

namespace fuelsh {

struct Zone {
  std::string_view name;
  std::string_view file;
};

// In order of name.
extern const std::span<const Zone> kZones;

}  // namespace fuelsh
