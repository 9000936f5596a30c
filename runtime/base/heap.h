// Where counted memory comes from: mimalloc, or the system's allocator when a sanitizer must watch it.
#pragma once

#include <cstddef>

#ifdef FUELSH_SYSTEM_HEAP
#include <cstdlib>
#else
#include <mimalloc.h>
#include <sys/mman.h>

#include <cstdint>
#endif

namespace fuelsh::heap {

#ifdef FUELSH_SYSTEM_HEAP
inline void* allocate(size_t bytes) { return std::malloc(bytes); }
inline void* reallocate(void* block, size_t bytes) { return std::realloc(block, bytes); }
inline void release(void* block) { std::free(block); }
#else
// Filling a large block costs less than faulting it in 4 KiB at a time.
[[gnu::noinline]] inline void* allocate_large(size_t bytes) {
  constexpr uintptr_t kHugePage = 2 << 20;
  void* block = mi_malloc(bytes);
  const uintptr_t first = (reinterpret_cast<uintptr_t>(block) + kHugePage - 1) & ~(kHugePage - 1);
  const uintptr_t end = (reinterpret_cast<uintptr_t>(block) + bytes) & ~(kHugePage - 1);
  if (block != nullptr && first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
  return block;
}
inline void* allocate(size_t bytes) { return bytes < (2 << 20) ? mi_malloc(bytes) : allocate_large(bytes); }
inline void* reallocate(void* block, size_t bytes) { return mi_realloc(block, bytes); }
inline void release(void* block) { mi_free(block); }
#endif

}  // namespace fuelsh::heap
