// A counted vector that can fill most of the memory limit. A Vector doubles, and holds the old elements and the new
// room at once, so it may trap at a third of it.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>

#include "runtime/base/memory.h"

namespace fuelsh {

// Elements move as plain bytes, so a T must not point into itself. Copying one must not throw.
template <class T>
class Growable {
 public:
  Growable() = default;
  template <class Iterator>
  Growable(Iterator first, Iterator last) {
    reserve(static_cast<size_t>(last - first));
    end_ = std::uninitialized_copy(first, last, begin_);
  }
  Growable(const Growable& other) : Growable(other.begin(), other.end()) {}
  Growable(Growable&& other) noexcept { swap(other); }
  Growable& operator=(Growable other) noexcept {
    swap(other);
    return *this;
  }
  ~Growable() {
    std::destroy(begin_, end_);
    if (begin_ != nullptr) deallocate(begin_ - dropped_, block_size() * sizeof(T));
  }

  size_t size() const { return static_cast<size_t>(end_ - begin_); }
  size_t capacity() const { return static_cast<size_t>(room_end_ - begin_); }
  size_t block_size() const { return dropped_ + capacity(); }
  bool is_full() const { return end_ == room_end_; }
  bool empty() const { return begin_ == end_; }
  T* data() { return begin_; }
  const T* data() const { return begin_; }
  T* begin() { return begin_; }
  const T* begin() const { return begin_; }
  T* end() { return end_; }
  const T* end() const { return end_; }
  T& operator[](size_t index) { return begin_[index]; }
  const T& operator[](size_t index) const { return begin_[index]; }
  T& back() { return end_[-1]; }
  const T& back() const { return end_[-1]; }

  void push_back(T item) {
    if (is_full()) [[unlikely]]
      make_room(size() + 1);
    std::construct_at(end_++, std::move(item));
  }
  void pop_back() { std::destroy_at(--end_); }
  // Takes time only for those that it removes.
  void drop_front(size_t count) {
    begin_ = std::destroy_n(begin_, count);
    dropped_ += count;
  }
  // Removes those from `first` to the end.
  void cut(T* first) { std::destroy(first, std::exchange(end_, first)); }
  void erase(T* first, T* last) { cut(std::move(last, end_, first)); }
  void resize(size_t count, T filler = T()) {
    if (count <= size()) return cut(begin_ + count);
    if (count > capacity()) make_room(count);
    end_ = std::uninitialized_fill_n(end_, count - size(), filler);
  }
  void reserve(size_t count) {
    if (count > capacity() && dropped_ > 0) close_gap();
    if (count <= capacity()) return;
    const size_t held = size();
    const size_t bytes = count * sizeof(T);
    begin_ = static_cast<T*>(begin_ == nullptr ? allocate(bytes) : enlarge(begin_, capacity() * sizeof(T), bytes));
    end_ = begin_ + held;
    room_end_ = begin_ + count;
  }
  void swap(Growable& other) noexcept {
    std::swap(begin_, other.begin_);
    std::swap(end_, other.end_);
    std::swap(room_end_, other.room_end_);
    std::swap(dropped_, other.dropped_);
  }

 private:
  [[gnu::noinline]] void close_gap() {
    std::memmove(static_cast<void*>(begin_ - dropped_), static_cast<const void*>(begin_), size() * sizeof(T));
    begin_ -= dropped_;
    end_ -= std::exchange(dropped_, 0);
  }

  [[gnu::noinline]] void make_room(size_t count) {
    const bool gap_is_enough = dropped_ > size() / 2 && count <= block_size();
    if (dropped_ > 0) close_gap();
    if (gap_is_enough) return;
    const size_t bytes = capacity() * sizeof(T);
    reserve(std::max({count, size_t{4}, (bytes < kLargeBlock ? 2 * bytes : next_large_size(bytes)) / sizeof(T)}));
  }

  T* begin_ = nullptr;
  T* end_ = nullptr;
  T* room_end_ = nullptr;
  size_t dropped_ = 0;  // how far into its block it begins
};

}  // namespace fuelsh
