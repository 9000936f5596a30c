// Metered work outside any run.
#pragma once

#include <fuelsh/fuelsh.hpp>

#include "runtime/base/function_ref.h"
#include "runtime/base/meter.h"

namespace fuelsh {

// Does `work` on a meter of its own, and gives the trap that cut it short, if one did.
TrapKind on_own_meter(uint64_t fuel, uint64_t memory, FunctionRef<void()> work);

// Gives `work` the script as a run would read it, on a meter of its own. Passing a limit throws Error.
void within_limits(std::string_view script, const Limits& limits, FunctionRef<void(std::string_view)> work);

}  // namespace fuelsh
