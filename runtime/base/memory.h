// The counted allocator, and the containers that use it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/base/meter.h"

namespace fuelsh {

// Each counts the requested bytes before taking them, and traps past the limit.
[[gnu::malloc, gnu::returns_nonnull]] void* allocate(size_t bytes);
void deallocate(void* block, size_t bytes) noexcept;
// Keeps the bytes, perhaps at another address. `block` may be null. Of a large block only the added part is counted
// anew.
[[gnu::returns_nonnull]] void* enlarge(void* block, size_t old_bytes, size_t new_bytes);

inline constexpr size_t kLargeBlock = 256 << 10;
// A large block seldom has to be copied to be enlarged, so it can grow in small steps, and fill most of the limit.
constexpr size_t next_large_size(size_t bytes) { return bytes + bytes / 16; }

template <class T>
struct Allocator {
  using value_type = T;

  Allocator() = default;
  template <class U>
  Allocator(const Allocator<U>& /*other*/) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): T is often a pointer
  T* allocate(size_t count) { return static_cast<T*>(fuelsh::allocate(count * sizeof(T))); }
  void deallocate(T* block, size_t count) noexcept { fuelsh::deallocate(block, count * sizeof(T)); }
  // NOLINTEND(bugprone-sizeof-expression)
  bool operator==(const Allocator&) const = default;
};

template <class T>
using Vector = std::vector<T, Allocator<T>>;
using String = std::basic_string<char, std::char_traits<char>, Allocator<char>>;

// A base that sends `new` and `delete` (and so std::make_unique) through the counted allocator.
struct Allocated {
  static void* operator new(size_t bytes) { return allocate(bytes); }  // NOLINT(misc-new-delete-overloads): sized
  static void* operator new(size_t /*bytes*/, void* place) { return place; }
  static void operator delete(void* block, size_t bytes) { deallocate(block, bytes); }
};

}  // namespace fuelsh

extern template class std::basic_string<char, std::char_traits<char>, fuelsh::Allocator<char>>;
