// Where counted memory comes from: mimalloc, or the system's allocator when a sanitizer must watch it.
#pragma once

#include <cstddef>

#ifdef FUELSH_SYSTEM_HEAP
#include <cstdlib>
#else
#include <mimalloc.h>
#endif

namespace fuelsh::heap {

#ifdef FUELSH_SYSTEM_HEAP
inline void* allocate(size_t bytes) { return std::malloc(bytes); }
inline void* reallocate(void* block, size_t bytes) { return std::realloc(block, bytes); }
inline void release(void* block) { std::free(block); }
#else
inline void* allocate(size_t bytes) { return mi_malloc(bytes); }
inline void* reallocate(void* block, size_t bytes) { return mi_realloc(block, bytes); }
inline void release(void* block) { mi_free(block); }
#endif

}  // namespace fuelsh::heap
