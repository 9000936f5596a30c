// What the utilities that run another command have in common.
#pragma once

#include "builtins/support/utility.h"
#include "builtins/support/wording.h"
#include "runtime/process/spawn.h"

namespace fuelsh {

// Their own failures have a status that commands seldom use.
inline constexpr UtilityTraits kWrapperTraits{.usage_status = 125, .options_first = true};

inline String failed_to_run(const Process& process, std::string_view command) {
  return "failed to run command " + in_locale_quotes(process, command);
}

}  // namespace fuelsh
