// A browser or an empty root has no time-zone files, so a release carries those of the machine that built it.
#include "builtins/support/zone_files.h"

#include <algorithm>

#include "builtins/support/carried_zones/table.h"

namespace fuelsh {

std::optional<size_t> copy_zone_file(const char* path, std::span<char> into) {
  const std::string_view name = path + kZoneFolder.size();
  const auto name_of = [](const CarriedZone& zone) { return std::string_view(zone.name); };
  const auto zone = std::ranges::lower_bound(kCarriedZones, name, {}, name_of);
  if (zone == kCarriedZones.end() || zone->name != name) return 0;
  return std::string_view(kZoneFiles + zone->start, zone->size).copy(into.data(), into.size());
}

}  // namespace fuelsh
