// Where counted memory comes from: mimalloc, or the system's allocator when a sanitizer must watch it.
//
// Loading mimalloc, and touching a page of its for each size of block, would be a quarter of a short script's time. So
// a process's first blocks are packed into one small region, and mimalloc is loaded when that is full. Loading it
// privately also leaves the host's own allocator alone, and that one stands in where mimalloc cannot be loaded.
//
// Each function gives null when the host has no more. `enlarge` is for large blocks. It takes a power of two, of which
// only the part in use is ever touched, so most calls find the room already there.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

namespace fuelsh::heap {

#ifdef FUELSH_SYSTEM_HEAP
inline void* allocate(size_t bytes) { return std::malloc(bytes); }
inline void* enlarge(void* block, size_t /*old_bytes*/, size_t new_bytes) {
  return std::realloc(block, std::bit_ceil(new_bytes));
}
inline void release(void* block, size_t /*bytes*/) { std::free(block); }
#else

inline constexpr size_t kRegionBytes = 256 << 10;
inline constexpr size_t kLargestListed = 4096;
inline constexpr size_t kGrain = 16;

// A block of the region, in grains and from 1. A library that is loaded late gets little thread-local storage.
using Link = uint16_t;
static_assert(kRegionBytes / kGrain < UINT16_MAX);

extern char region[kRegionBytes];
// The region's freed blocks, by size, for the thread that freed them.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Link free_lists[kLargestListed / kGrain + 1];

void* allocate_unlisted(size_t bytes);
void* enlarge(void* block, size_t old_bytes, size_t new_bytes);
void release_unlisted(void* block, size_t bytes);

inline Link& list_for(size_t bytes) { return free_lists[(bytes + kGrain - 1) / kGrain]; }

inline void* allocate(size_t bytes) {
  const Link first = bytes <= kLargestListed ? list_for(bytes) : 0;
  if (first == 0) return allocate_unlisted(bytes);
  void* block = region + (first - size_t{1}) * kGrain;
  list_for(bytes) = *static_cast<Link*>(block);
  return block;
}

inline void release(void* block, size_t bytes) {
  const uintptr_t offset = reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(region);
  if (offset >= kRegionBytes) return release_unlisted(block, bytes);
  if (bytes == 0 || bytes > kLargestListed) return;
  *static_cast<Link*>(block) = list_for(bytes);
  list_for(bytes) = static_cast<Link>(offset / kGrain + 1);
}
#endif

}  // namespace fuelsh::heap
