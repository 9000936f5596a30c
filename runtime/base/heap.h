// Where counted memory comes from: mimalloc, or the system's allocator when a sanitizer must watch it.
//
// Loading mimalloc, and touching a page of its for each size of block, would be a quarter of a short script's time. So
// a process's first blocks are packed into one small region, and mimalloc is loaded when that is full. Loading it
// privately also leaves the host's own allocator alone, and that one stands in where mimalloc cannot be loaded.
//
// A thread keeps a few freed blocks of each common size as spares, since most blocks live for only one command.
//
// Each function gives null when the host has no more. `enlarge` is for large blocks. It takes a power of two, of which
// only the part in use is ever touched, so most calls find the room already there.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "runtime/base/size_classes.h"

namespace fuelsh::heap {

#ifdef FUELSH_SYSTEM_HEAP
inline void* allocate(size_t bytes) { return std::malloc(bytes); }
inline void* enlarge(void* block, size_t /*old_bytes*/, size_t new_bytes) {
  return std::realloc(block, std::bit_ceil(new_bytes));
}
inline void release(void* block, size_t /*bytes*/) { std::free(block); }

inline bool has_spare(size_t /*size_class*/) { return false; }
inline bool wants_spare(size_t /*size_class*/) { return false; }
inline void* take_spare(size_t /*size_class*/) { return nullptr; }
inline void keep_spare(void* /*block*/, size_t /*size_class*/) {}
#else

void* allocate(size_t bytes);
void* enlarge(void* block, size_t old_bytes, size_t new_bytes);
void release(void* block, size_t bytes);

// It is small, since a library that is loaded late gets little thread-local storage.
struct Spares {
  void* first[kCommonClasses];   // each holds the address of the next
  int16_t room[kCommonClasses];  // for how many more; the region's blocks are kept even when there is none
  bool started;
};
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Spares spares;

inline bool has_spare(size_t size_class) { return spares.first[size_class] != nullptr; }
inline bool wants_spare(size_t size_class) { return spares.room[size_class] > 0; }
inline void* take_spare(size_t size_class) {
  void* block = spares.first[size_class];
  spares.first[size_class] = *static_cast<void**>(block);
  ++spares.room[size_class];
  return block;
}
inline void keep_spare(void* block, size_t size_class) {
  *static_cast<void**>(block) = spares.first[size_class];
  spares.first[size_class] = block;
  --spares.room[size_class];
}

#endif

}  // namespace fuelsh::heap
