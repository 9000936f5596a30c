// Reading a script outside any run.
#pragma once

#include <fuelsh/fuelsh.hpp>

#include "runtime/base/function_ref.h"

namespace fuelsh {

// Gives `work` the script as a run would read it, on a meter of its own. Passing a limit throws Error.
void within_limits(std::string_view script, const Limits& limits, FunctionRef<void(std::string_view)> work);

}  // namespace fuelsh
