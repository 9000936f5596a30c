// Variables as arithmetic reads and writes them. An error sets `flow`.
#pragma once

#include "vm/ops.h"

namespace fuelsh {

// For text of that length, as run_fragment would.
inline void pay_for_evaluating(size_t length) {
  charge(price::kFunction);
  charge(price_of_reading(length));
}

int64_t load_number(Vm& vm, Slot slot);
void store_number(Vm& vm, Slot slot, int64_t number);
// Refuses a key that an indexed array would read as code, as with k='b[$(cmd)]' in (( a[$k] )).
bool accepts_key(Vm& vm, Frame& frame, const Instruction& in, const Value& key);

}  // namespace fuelsh
