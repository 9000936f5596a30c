// Stands before glibc's malloc in the command. A short script asks it for only a few blocks, and setting up its heap
// for those would be a fiftieth of the script's time. So the first come from a fixed buffer, and are never reused.
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

extern "C" {
void* __libc_malloc(size_t bytes);
void* __libc_calloc(size_t count, size_t each);
void* __libc_realloc(void* block, size_t bytes);
void __libc_free(void* block);
}

namespace {

// libstdc++ takes 71 KiB for exceptions, and touches only their start. So blocks are cut from the end downwards.
constexpr size_t kEarlyBytes = 80 << 10;
constexpr size_t kAlignment = alignof(std::max_align_t);

alignas(kAlignment) constinit char early[kEarlyBytes] = {};
constinit std::atomic<size_t> early_used = 0;

size_t offset_of(const void* block) { return reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(early); }

// Zeros; or null, from the first block that does not fit.
void* take_early(size_t bytes) {
  if (early_used.load(std::memory_order_relaxed) > kEarlyBytes || bytes > kEarlyBytes) [[likely]]
    return nullptr;
  const size_t size = bytes / kAlignment * kAlignment + kAlignment;
  const size_t used = early_used.fetch_add(size, std::memory_order_relaxed) + size;
  return used <= kEarlyBytes ? early + (kEarlyBytes - used) : nullptr;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {

void* malloc(size_t bytes) noexcept {
  void* block = take_early(bytes);
  return block != nullptr ? block : __libc_malloc(bytes);
}

void* calloc(size_t count, size_t each) noexcept {
  void* block = count <= kEarlyBytes && each <= kEarlyBytes ? take_early(count * each) : nullptr;
  return block != nullptr ? block : __libc_calloc(count, each);
}

void* realloc(void* block, size_t bytes) noexcept {
  if (offset_of(block) >= kEarlyBytes) return __libc_realloc(block, bytes);
  void* moved = __libc_malloc(bytes);
  // Its old size is not known, and what follows it does no harm.
  return moved != nullptr ? std::memcpy(moved, block, std::min(bytes, kEarlyBytes - offset_of(block))) : nullptr;
}

void free(void* block) noexcept {
  if (offset_of(block) >= kEarlyBytes) __libc_free(block);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
