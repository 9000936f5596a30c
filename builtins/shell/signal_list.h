#pragma once

#include "runtime/io/writer.h"

namespace fuelsh {

// As `trap -l` and `kill -l` do.
void list_signals(Writer& out);

}  // namespace fuelsh
