#pragma once

#include "runtime/process/process.h"

namespace fuelsh::files {

// Makes the missing directories above `path`, and tells `made` of each. False after reporting a failure.
bool make_parents(Process& process, std::string_view path, FunctionRef<void(std::string_view directory)> made);

}  // namespace fuelsh::files
