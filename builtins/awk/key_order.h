// Scripts come to rely on the order in which gawk lists subscripts, so it is worked out when they ask for a list.
#pragma once

#include "builtins/awk/cell.h"

namespace fuelsh::awk {

// In an array that began with such a subscript, these come last, ascending.
inline bool is_index(int64_t subscript) { return subscript >= 0 && subscript <= INT32_MAX; }

// The order of the others: that of a chained hash table into which they were put one by one.
void append_in_table_order(std::span<const Cell* const> inserted, Vector<Cell>& keys);

}  // namespace fuelsh::awk
