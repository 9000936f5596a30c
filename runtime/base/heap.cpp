#include "runtime/base/heap.h"

#ifndef FUELSH_SYSTEM_HEAP

#include <dlfcn.h>
#include <malloc.h>
#include <mimalloc.h>
#include <sys/mman.h>

#include <atomic>
#include <cstring>
#include <initializer_list>

namespace fuelsh::heap {
namespace {

constexpr size_t kLargestInRegion = 16 << 10;
// What every start uses. One call brings it in for less than its page faults would cost.
constexpr size_t kAlwaysUsed = 96 << 10;
constexpr size_t kHugePage = 2 << 20;
// From this size each block is a mapping, as it would be in mimalloc, and so can be enlarged without a copy.
constexpr size_t kLeastMapped = 16 << 20;

struct Library {
  Library() {
    for (const char* name : {"libmimalloc.so.2", "libmimalloc.so.3"}) {
      void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
      if (library == nullptr) continue;
      allocate = reinterpret_cast<decltype(&mi_malloc)>(dlsym(library, "mi_malloc"));
      usable_size = reinterpret_cast<decltype(usable_size)>(dlsym(library, "mi_usable_size"));
      release = reinterpret_cast<decltype(&mi_free)>(dlsym(library, "mi_free"));
      return;
    }
  }

  void* (*allocate)(size_t) = std::malloc;
  size_t (*usable_size)(void*) = malloc_usable_size;
  void (*release)(void*) = std::free;
};

[[gnu::always_inline]] inline const Library& library() {
  static const Library loaded;
  return loaded;
}

constinit std::atomic<size_t> region_used = 0;

// Filling a large block costs less than faulting it in 4 KiB at a time.
void ask_for_huge_pages(void* block, size_t bytes) {
  const uintptr_t first = (reinterpret_cast<uintptr_t>(block) + kHugePage - 1) & ~(kHugePage - 1);
  const uintptr_t end = (reinterpret_cast<uintptr_t>(block) + bytes) & ~(kHugePage - 1);
  if (block != nullptr && first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
}

size_t mapped_size(size_t bytes) { return (bytes + kHugePage - 1) & ~(kHugePage - 1); }

void* map(size_t bytes) {
  void* block = mmap(nullptr, mapped_size(bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) return nullptr;
  madvise(block, mapped_size(bytes), MADV_HUGEPAGE);  // for all of it, since mremap takes only one mapping
  return block;
}

}  // namespace

alignas(4096) constinit char region[kRegionBytes] = {};
constinit thread_local Link free_lists[kLargestListed / kGrain + 1] = {};

void* allocate_unlisted(size_t bytes) {
  if (bytes <= kLargestInRegion && region_used.load(std::memory_order_relaxed) < kRegionBytes) [[unlikely]] {
    const size_t rounded = (bytes + kGrain - 1) / kGrain * kGrain;
    const size_t offset = region_used.fetch_add(rounded, std::memory_order_relaxed);
    if (offset == 0) madvise(region, kAlwaysUsed, MADV_POPULATE_WRITE);
    if (offset + rounded < kRegionBytes) return region + offset;
  }
  if (bytes < kHugePage) [[likely]]
    return library().allocate(bytes);
  if (bytes >= kLeastMapped) return map(bytes);
  void* block = library().allocate(bytes);
  ask_for_huge_pages(block, bytes);
  return block;
}

void* enlarge(void* block, size_t old_bytes, size_t new_bytes) {
  if (old_bytes >= kLeastMapped) {
    void* larger = mremap(block, mapped_size(old_bytes), mapped_size(new_bytes), MREMAP_MAYMOVE);
    return larger != MAP_FAILED ? larger : nullptr;
  }
  const size_t room = std::bit_ceil(new_bytes);
  if (new_bytes < kLeastMapped && library().usable_size(block) >= new_bytes) return block;
  void* larger = new_bytes >= kLeastMapped ? map(new_bytes) : library().allocate(room);
  if (larger == nullptr) return nullptr;
  if (new_bytes < kLeastMapped) ask_for_huge_pages(larger, room);
  std::memcpy(larger, block, old_bytes);
  library().release(block);
  return larger;
}

void release_unlisted(void* block, size_t bytes) {
  if (bytes >= kLeastMapped) [[unlikely]]
    munmap(block, mapped_size(bytes));
  else library().release(block);
}

}  // namespace fuelsh::heap

#endif
