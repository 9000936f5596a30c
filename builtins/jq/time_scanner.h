// strptime, in the C locale.
#pragma once

#include "builtins/support/calendar.h"

namespace fuelsh::jq {

// Leaves in `text` what the format did not use. A zone is read but not applied.
std::optional<CivilTime> scan_time(Process& process, std::string_view& text, std::string_view format);

}  // namespace fuelsh::jq
