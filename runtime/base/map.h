// Counted ordered containers. Their users charge for lookups.
#pragma once

#include <map>

#include "runtime/base/memory.h"

namespace fuelsh {

template <class Key, class T, class Less = std::less<>>
using Map = std::map<Key, T, Less, Allocator<std::pair<const Key, T>>>;

}  // namespace fuelsh
