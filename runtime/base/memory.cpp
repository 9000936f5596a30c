#include "runtime/base/memory.h"

#include <cstring>

#include "runtime/base/fresh_memory.h"
#include "runtime/base/heap.h"

template class std::basic_string<char, std::char_traits<char>, fuelsh::Allocator<char>>;

namespace fuelsh {
namespace {

[[noreturn, gnu::cold]] void host_is_out_of_memory(size_t bytes) {
  current_meter->release_block(bytes);
  trap(TrapKind::Memory);
}

}  // namespace

void* allocate(size_t bytes) {
  current_meter->reserve_block(bytes);
  void* block = heap::allocate(bytes);
  if (block == nullptr) [[unlikely]]
    host_is_out_of_memory(bytes);
  return block;
}

void* reallocate(void* block, size_t old_bytes, size_t new_bytes) {
  void* moved = allocate_priced(new_bytes);
  if (old_bytes > 0) std::memcpy(moved, block, old_bytes < new_bytes ? old_bytes : new_bytes);
  deallocate(block, old_bytes);
  return moved;
}

void deallocate(void* block, size_t bytes) noexcept {
  current_meter->release_block(bytes);
  heap::release(block, bytes);
}

}  // namespace fuelsh
