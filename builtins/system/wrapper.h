// What the utilities that run another command have in common.
#pragma once

#include "builtins/support/utility.h"
#include "runtime/process/spawn.h"

namespace fuelsh {

// Their own failures have a status that commands seldom use.
inline constexpr UtilityTraits kWrapperTraits{.usage_status = 125, .options_first = true};

}  // namespace fuelsh
