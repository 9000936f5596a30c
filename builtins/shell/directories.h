#pragma once

#include "runtime/state/shell.h"

namespace fuelsh {

// As cd does, along CDPATH. With `announce` it prints where it went.
Status change_directory(Shell& shell, std::string_view path, bool physical, bool announce);

}  // namespace fuelsh
