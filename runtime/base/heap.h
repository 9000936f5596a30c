// Where counted memory comes from: mimalloc, or the system's allocator when a sanitizer must watch it.
//
// Loading mimalloc, and touching a page of its for each size of block, would be a quarter of a short script's time. So
// a process's first blocks are packed into one small region, and mimalloc is loaded when that is full. Loading it
// privately also leaves the host's own allocator alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>

namespace fuelsh::heap {

#ifdef FUELSH_SYSTEM_HEAP
inline void* allocate(size_t bytes) { return std::malloc(bytes); }
inline void release(void* block, size_t /*bytes*/) { std::free(block); }
#else

inline constexpr size_t kRegionBytes = 256 << 10;
inline constexpr size_t kLargestListed = 4096;
inline constexpr size_t kGrain = 16;

struct FreeBlock {
  FreeBlock* next;
};

extern char region[kRegionBytes];
// The region's freed blocks, by size, for the thread that freed them.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local FreeBlock* free_lists[kLargestListed / kGrain + 1];

void* allocate_unlisted(size_t bytes);
void release_to_mimalloc(void* block);

inline FreeBlock*& list_for(size_t bytes) { return free_lists[(bytes + kGrain - 1) / kGrain]; }

inline void* allocate(size_t bytes) {
  FreeBlock* block = bytes <= kLargestListed ? list_for(bytes) : nullptr;
  if (block == nullptr) return allocate_unlisted(bytes);
  list_for(bytes) = block->next;
  return block;
}

inline void release(void* block, size_t bytes) {
  if (reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(region) >= kRegionBytes)
    return release_to_mimalloc(block);
  if (bytes == 0 || bytes > kLargestListed) return;
  static_cast<FreeBlock*>(block)->next = list_for(bytes);
  list_for(bytes) = static_cast<FreeBlock*>(block);
}
#endif

}  // namespace fuelsh::heap
