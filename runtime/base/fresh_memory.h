// A large block is fresh pages from the kernel, which cost more than filling them does.
#pragma once

#include "runtime/base/memory.h"

namespace fuelsh {

// As `allocate`, and pays for those pages. Vector and String do not use it, since the sizes that they ask for differ
// from one standard library to another, and fuel must not.
inline void* allocate_priced(size_t bytes) {
  void* block = allocate(bytes);
  if (bytes >= kLargeBlock) [[unlikely]]
    owe_bytes(bytes, price::kFreshMemory);
  return block;
}

}  // namespace fuelsh
