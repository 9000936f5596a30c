#include "runtime/base/heap.h"

#ifndef FUELSH_SYSTEM_HEAP

#include <dlfcn.h>
#include <mimalloc.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdio>

namespace fuelsh::heap {
namespace {

constexpr size_t kLargestInRegion = 16 << 10;
// What every start uses. One call brings it in for less than its page faults would cost.
constexpr size_t kAlwaysUsed = 96 << 10;
constexpr size_t kHugePage = 2 << 20;

struct Mimalloc {
  Mimalloc() {
    void* library = dlopen("libmimalloc.so.2", RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
      std::fprintf(stderr, "fuelsh: %s\n", dlerror());
      std::abort();
    }
    allocate = reinterpret_cast<decltype(allocate)>(dlsym(library, "mi_malloc"));
    release = reinterpret_cast<decltype(release)>(dlsym(library, "mi_free"));
  }

  decltype(&mi_malloc) allocate;
  decltype(&mi_free) release;
};

const Mimalloc& mimalloc() {
  static const Mimalloc loaded;
  return loaded;
}

constinit std::atomic<size_t> region_used = 0;

// Filling a large block costs less than faulting it in 4 KiB at a time.
void ask_for_huge_pages(void* block, size_t bytes) {
  const uintptr_t first = (reinterpret_cast<uintptr_t>(block) + kHugePage - 1) & ~(kHugePage - 1);
  const uintptr_t end = (reinterpret_cast<uintptr_t>(block) + bytes) & ~(kHugePage - 1);
  if (block != nullptr && first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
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
  void* block = mimalloc().allocate(bytes);
  if (bytes >= kHugePage) [[unlikely]]
    ask_for_huge_pages(block, bytes);
  return block;
}

void release_to_mimalloc(void* block) {
  if (block != nullptr) mimalloc().release(block);
}

}  // namespace fuelsh::heap

#endif
