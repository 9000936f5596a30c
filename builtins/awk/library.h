// The libraries that gawk installs for @include.
#pragma once

#include <optional>
#include <string_view>

namespace fuelsh::awk {

// Our own text for one of them: empty if we have none, and nothing if gawk has no such library either.
std::optional<std::string_view> stock_library(std::string_view name);

}  // namespace fuelsh::awk
