#include "runtime/base/heap.h"

#ifndef FUELSH_SYSTEM_HEAP

#include <dlfcn.h>
#include <sys/mman.h>
#ifdef FUELSH_LINKED_MIMALLOC
#include <mimalloc.h>
#endif

#include <atomic>
#include <cstring>

#include "runtime/base/platform.h"

namespace fuelsh::heap {
namespace {

constexpr size_t kRegionBytes = 1536 << 10;
constexpr size_t kLargestInRegion = 96 << 10;
// What every start uses. One call brings it in for less than its page faults would cost.
constexpr size_t kAlwaysUsed = 28 << 10;
constexpr size_t kBroughtInAtOnce = 32 << 10;  // after that
constexpr size_t kHugePage = 2 << 20;
// From this size each block is a mapping, as it would be in mimalloc, and so can be enlarged without a copy.
constexpr size_t kLeastMapped = 16 << 20;

struct Library {
#ifdef FUELSH_LINKED_MIMALLOC
  constexpr Library()
      : allocate(mi_malloc),
        usable_size([](void* block) { return mi_usable_size(block); }),
        release(mi_free),
        owns(mi_is_in_heap_region) {}
#else
  Library() {
    void* library = platform::load(platform::Library::Mimalloc);
    if (library == nullptr) return;
    allocate = reinterpret_cast<decltype(allocate)>(dlsym(library, "mi_malloc"));
    usable_size = reinterpret_cast<decltype(usable_size)>(dlsym(library, "mi_usable_size"));
    release = reinterpret_cast<decltype(release)>(dlsym(library, "mi_free"));
    owns = reinterpret_cast<decltype(owns)>(dlsym(library, "mi_is_in_heap_region"));
  }
#endif

  void* (*allocate)(size_t) = std::malloc;
  size_t (*usable_size)(void*) = platform::usable_size;
  void (*release)(void*) = std::free;
  bool (*owns)(const void*) = nullptr;
};

[[gnu::always_inline]] inline const Library& library() {
  static const Library loaded;
  return loaded;
}

alignas(4096) constinit char region[kRegionBytes] = {};
constinit std::atomic<size_t> region_used = 0;

bool is_in_region(const void* block) {
  return reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(region) < kRegionBytes;
}

// Null when it is full.
void* take_from_region(size_t bytes) {
  const size_t offset = region_used.fetch_add(bytes, std::memory_order_relaxed);
  if (offset == 0) platform::bring_in_pages(region, kAlwaysUsed);
  if (offset + bytes >= kRegionBytes) return nullptr;
  // A large block may never be filled.
  const size_t next = (offset + bytes) / kBroughtInAtOnce * kBroughtInAtOnce;
  if (next > offset && next >= kAlwaysUsed && bytes <= kLargestCommon)
    platform::bring_in_pages(region + next, kBroughtInAtOnce);
  return region + offset;
}

// The region's freed blocks of sizes that threads keep no spares of. Without these, a string that is copied as it grows
// would touch new pages each time.
constinit std::atomic<void*> large_spares[size_class_of(kLargestInRegion) + 1 - kCommonClasses][4] = {};

void* take_large_from_region(size_t bytes) {
  const size_t size_class = size_class_of(bytes);
  for (std::atomic<void*>& spare : large_spares[size_class - kCommonClasses]) {
    if (spare.load(std::memory_order_relaxed) == nullptr) continue;
    if (void* block = spare.exchange(nullptr, std::memory_order_acquire)) return block;
  }
  return take_from_region(size_of_class(size_class));
}

void keep_large_spare(void* block, size_t bytes) {
  for (std::atomic<void*>& spare : large_spares[size_class_of(bytes) - kCommonClasses]) {
    if (void* none = nullptr; spare.compare_exchange_strong(none, block, std::memory_order_release)) return;
  }
}

// Makes room for spares, and frees them when the thread ends. They are few, since each may keep a page from being
// freed.
struct SparesOwner {
  SparesOwner() {
    for (size_t index = 0; index < kCommonClasses; ++index) {
      const int most = size_of_class(index) <= 128 ? 128 : size_of_class(index) <= 1024 ? 32 : 8;
      spares.room[index] = static_cast<int16_t>(spares.room[index] + most);
    }
  }
  ~SparesOwner() {
    for (size_t index = 0; index < kCommonClasses; ++index) {
      while (has_spare(index)) {
        if (void* block = take_spare(index); !is_in_region(block)) library().release(block);
      }
      spares.room[index] = 0;
    }
  }
};

// Filling a large block costs less than faulting it in 4 KiB at a time.
void ask_for_huge_pages(void* block, size_t bytes) {
  const uintptr_t first = (reinterpret_cast<uintptr_t>(block) + kHugePage - 1) & ~(kHugePage - 1);
  const uintptr_t end = (reinterpret_cast<uintptr_t>(block) + bytes) & ~(kHugePage - 1);
  if (block != nullptr && first < end) platform::prefer_huge_pages(reinterpret_cast<void*>(first), end - first);
}

// A heap that has outgrown the region and a huge page is likely to fill the next one too.
void look_ahead_of(void* block, size_t bytes) {
  [[gnu::tls_model("initial-exec")]] static constinit thread_local uintptr_t furthest = 0;
  const uintptr_t next = (reinterpret_cast<uintptr_t>(block) + bytes + kHugePage) & ~(kHugePage - 1);
  if (next <= furthest || block == nullptr) [[likely]]
    return;
  void* const page = reinterpret_cast<void*>(next);
  furthest = next;
  if (library().owns != nullptr && library().owns(page)) platform::prefer_huge_pages(page, kHugePage);
}

size_t mapped_size(size_t bytes) { return (bytes + kHugePage - 1) & ~(kHugePage - 1); }

void* map(size_t bytes) {
  void* block = mmap(nullptr, mapped_size(bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) return nullptr;
  platform::prefer_huge_pages(block, mapped_size(bytes));  // for all of it, which must stay one mapping
  return block;
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local Spares spares{};

void* allocate(size_t bytes) {
  if (!spares.started) [[unlikely]] {
    spares.started = true;
    static thread_local const SparesOwner owner;
  }
  if (bytes <= kLargestCommon) {
    const size_t size_class = common_class_of(bytes);
    if (has_spare(size_class)) return take_spare(size_class);
    bytes = size_of_class(size_class);
  }
  if (bytes <= kLargestInRegion && region_used.load(std::memory_order_relaxed) < kRegionBytes) [[unlikely]] {
    if (void* block = bytes <= kLargestCommon ? take_from_region(bytes) : take_large_from_region(bytes)) return block;
  }
  if (bytes >= kLeastMapped) [[unlikely]]
    return map(bytes);
  void* block = library().allocate(bytes);
  if (bytes >= kHugePage) [[unlikely]]
    ask_for_huge_pages(block, bytes);
  look_ahead_of(block, bytes);
  return block;
}

void* enlarge(void* block, size_t old_bytes, size_t new_bytes) {
  if (old_bytes >= kLeastMapped)
    return platform::enlarge_mapping(block, mapped_size(old_bytes), mapped_size(new_bytes));
  const size_t room = std::bit_ceil(new_bytes);
  if (new_bytes < kLeastMapped && library().usable_size(block) >= new_bytes) return block;
  void* larger = new_bytes >= kLeastMapped ? map(new_bytes) : library().allocate(room);
  if (larger == nullptr) return nullptr;
  if (new_bytes < kLeastMapped) ask_for_huge_pages(larger, room);
  std::memcpy(larger, block, old_bytes);
  library().release(block);
  return larger;
}

void release(void* block, size_t bytes) {
  if (is_in_region(block)) {
    if (bytes <= kLargestCommon) keep_spare(block, common_class_of(bytes));
    else keep_large_spare(block, bytes);
  } else if (bytes >= kLeastMapped) {
    munmap(block, mapped_size(bytes));
  } else {
    library().release(block);
  }
}

}  // namespace fuelsh::heap

#endif
