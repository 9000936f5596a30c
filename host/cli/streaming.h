// A run that is attached to the command's own standard streams.
#pragma once

#include "host/cli/arguments.h"
#include "runtime/base/function_ref.h"

namespace fuelsh::cli {

// `between` is called after each slice, and before standard input is read, with whether it is about to be. What it
// throws cancels the run.
Outcome run_streaming(Sandbox& sandbox, std::string script, const CommandLine& command,
                      FunctionRef<void(bool wants_input)> between);

}  // namespace fuelsh::cli
