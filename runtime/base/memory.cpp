#include "runtime/base/memory.h"

#include <cstring>

#include "runtime/base/heap.h"

template class std::basic_string<char, std::char_traits<char>, fuelsh::Allocator<char>>;

namespace fuelsh {

void* allocate(size_t bytes) {
  current_meter->reserve_block(bytes);
  void* block = heap::allocate(bytes);
  if (block == nullptr) [[unlikely]] {
    current_meter->release_block(bytes);
    host_is_short();
  }
  return block;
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

void deallocate(void* block, size_t bytes) noexcept {
  current_meter->release_block(bytes);
  heap::release(block, bytes);
}

}  // namespace fuelsh
