#pragma once

#include <optional>
#include <string_view>

#include "runtime/task/clock.h"

namespace fuelsh {

// A number of seconds, minutes (m), hours (h) or days (d), such as 0.5, 1e3 or 2m. "inf" is kNever.
std::optional<Nanoseconds> parse_duration(std::string_view text);

}  // namespace fuelsh
