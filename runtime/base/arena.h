// Counted memory for trees that are freed all at once, and so never recursively.
#pragma once

#include <new>
#include <span>
#include <string_view>
#include <type_traits>

#include "runtime/base/memory.h"

namespace fuelsh {

class Arena {
 public:
  Arena() = default;
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  void* take(size_t bytes) {
    bytes = (bytes + 7) & ~size_t{7};
    if (bytes > static_cast<size_t>(end_ - next_)) add_block(bytes);
    return std::exchange(next_, next_ + bytes);
  }

  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= 8);
    return ::new (take(sizeof(T))) T{std::forward<Arguments>(arguments)...};
  }

  template <class T>
  std::span<T> copy(std::span<const T> items) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 8);
    T* stored = static_cast<T*>(take(items.size_bytes()));
    for (size_t i = 0; i < items.size(); ++i) ::new (stored + i) T(items[i]);
    return {stored, items.size()};
  }
  std::string_view copy(std::string_view text) {
    char* stored = static_cast<char*>(take(text.size()));
    return {stored, text.copy(stored, text.size())};
  }

  struct Mark {
    const void* block;
    char* next;
  };
  Mark mark() const { return {last_, next_}; }
  // Lets what was made since be overwritten, as far as it lies in the newest block.
  void release_to(Mark mark) {
    if (last_ != nullptr) next_ = mark.block == last_ ? mark.next : reinterpret_cast<char*>(last_ + 1);
  }

 private:
  struct Block {
    Block* previous;
    size_t bytes;
  };
  void add_block(size_t bytes);

  Block* last_ = nullptr;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace fuelsh
