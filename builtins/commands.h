#pragma once

#include "runtime/process/registry.h"

namespace fuelsh {

std::span<const Builtin* const> all_builtins();
std::span<const Registry::Listing> all_utilities();

}  // namespace fuelsh
