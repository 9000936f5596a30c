// A browser has no time-zone files, so the module carries those of the machine that built it.
#include "builtins/support/zone_files.h"

#include <algorithm>
#include <cstdint>

namespace fuelsh {
namespace {

struct Zone {
  const char* name;
  uint32_t start;
  uint32_t size;
};

#include "host/web/zones.inc"  // kZones, in order of name, and kZoneBytes

}  // namespace

size_t copy_zone_file(const char* path, std::span<char> into) {
  const std::string_view name = path + kZoneFolder.size();
  const Zone* zone = std::ranges::lower_bound(kZones, name, std::less(), &Zone::name);
  if (zone == std::end(kZones) || zone->name != name) return 0;
  return std::string_view(kZoneBytes + zone->start, zone->size).copy(into.data(), into.size());
}

}  // namespace fuelsh
