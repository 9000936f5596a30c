#include "runtime/base/memory.h"

#include <cstring>

#include "runtime/base/heap.h"

template class std::basic_string<char, std::char_traits<char>, fuelsh::Allocator<char>>;

namespace fuelsh {
namespace {

[[gnu::noinline]] void* allocate_afresh(size_t bytes) {
  current_meter->reserve_block(bytes);
  void* block = heap::allocate(bytes);
  if (block == nullptr) [[unlikely]] {
    current_meter->release_block(bytes);
    host_is_short();
  }
  return block;
}

[[gnu::noinline]] void deallocate_for_good(void* block, size_t bytes) {
  current_meter->release_block(bytes);
  heap::release(block, bytes);
}

}  // namespace

// These two are not inlined, for the reason in this_thread.h.
[[gnu::noinline]] void* allocate(size_t bytes) {
  if (bytes <= kLargestCommon) [[likely]] {
    const size_t size_class = common_class_of(bytes);
    if (heap::has_spare(size_class) && current_meter->try_reserve_block(bytes, size_class)) [[likely]]
      return heap::take_spare(size_class);
  }
  return allocate_afresh(bytes);
}

[[gnu::noinline]] void deallocate(void* block, size_t bytes) noexcept {
  if (bytes <= kLargestCommon) [[likely]] {
    if (const size_t size_class = common_class_of(bytes); heap::wants_spare(size_class)) [[likely]] {
      current_meter->release_block(bytes, size_class);
      return heap::keep_spare(block, size_class);
    }
  }
  deallocate_for_good(block, bytes);
}

void* enlarge(void* block, size_t old_bytes, size_t new_bytes) {
  if (old_bytes < kLargeBlock) {
    void* larger = allocate(new_bytes);
    if (block == nullptr) return larger;
    std::memcpy(larger, block, old_bytes);
    deallocate(block, old_bytes);
    return larger;
  }
  current_meter->reserve(new_bytes - old_bytes);
  if (void* larger = heap::enlarge(block, old_bytes, new_bytes)) return larger;
  current_meter->release(new_bytes - old_bytes);
  host_is_short();
}

}  // namespace fuelsh
