// The time zones that a release carries. table.py writes their definitions, with no pointers for a start to relocate.
#pragma once

#include <cstdint>
#include <span>

namespace fuelsh {

struct CarriedZone {
  char name[40];
  uint32_t start;  // in kZoneFiles
  uint32_t size;
};

// In order of name.
extern const std::span<const CarriedZone> kCarriedZones;
extern const char kZoneFiles[];

}  // namespace fuelsh
