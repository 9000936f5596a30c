// A browser has no time-zone files, so the module carries those of the machine that built it.
#include "builtins/support/zone_files.h"

#include <algorithm>

#include "host/web/module/zone_table.h"

namespace fuelsh {

std::optional<size_t> copy_zone_file(const char* path, std::span<char> into) {
  const std::string_view name = path + kZoneFolder.size();
  const auto zone = std::ranges::lower_bound(kZones, name, {}, &Zone::name);
  return zone == kZones.end() || zone->name != name ? 0 : zone->file.copy(into.data(), into.size());
}

}  // namespace fuelsh
