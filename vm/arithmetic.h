// Variables as arithmetic reads and writes them. An error sets `flow`.
#pragma once

#include "vm/ops.h"

namespace fuelsh {

int64_t load_number(Vm& vm, Slot slot);
void store_number(Vm& vm, Slot slot, int64_t number);

}  // namespace fuelsh
