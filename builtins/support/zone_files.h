// Where the time-zone files come from: the host's folder, or the copy that a release carries.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace fuelsh {

inline constexpr std::string_view kZoneFolder = "/usr/share/zoneinfo/";

// Gives how many bytes it copied: 0 if there is no such file, and nothing if the host is too short of descriptors or
// memory to tell. `path` starts with kZoneFolder.
std::optional<size_t> copy_zone_file(const char* path, std::span<char> into);

}  // namespace fuelsh
