// The pattern space and the hold space.
#pragma once

#include <algorithm>
#include <cstring>

#include "runtime/base/copy_text.h"
#include "runtime/base/fresh_memory.h"
#include "runtime/base/memory.h"

namespace fuelsh::sed {

// Text that borrows an input line until it is changed. Its user charges.
class Space {
 public:
  Space() = default;
  ~Space() {
    if (block_ != nullptr) deallocate(block_, capacity_);
  }
  Space(const Space&) = delete;
  Space& operator=(const Space&) = delete;

  std::string_view view() const { return {begin_, size_}; }
  size_t size() const { return size_; }

  void borrow(std::string_view text) {
    begin_ = text.data();
    size_ = text.size();
    room_ = 0;
  }
  void clear() {
    begin_ = block_;
    size_ = 0;
    room_ = capacity_;
  }
  // Makes the text ours, to outlive the input or to be changed in place.
  char* own() {
    if (room_ == 0) grow(1);
    return const_cast<char*>(begin_);
  }
  // Room for `count` more bytes; then commit the end of what was written.
  char* reserve(size_t count) {
    if (count >= room_) [[unlikely]]
      grow(count + 1);
    return const_cast<char*>(begin_) + size_;
  }
  void commit(const char* end) {
    const size_t added = static_cast<size_t>(end - begin_) - size_;
    size_ += added;
    room_ -= added;
  }
  void append(std::string_view text) { commit(copy_text(reserve(text.size()), text)); }
  void append(char c) { append({&c, 1}); }
  void remove_prefix(size_t count) {
    begin_ += count;
    size_ -= count;
  }
  void swap_text(Space& other) {
    std::swap(begin_, other.begin_);
    std::swap(size_, other.size_);
    std::swap(room_, other.room_);
    std::swap(block_, other.block_);
    std::swap(capacity_, other.capacity_);
  }

  bool terminated = true;  // whether its line had a delimiter

 private:
  [[gnu::noinline]] void grow(size_t count) {
    owe_bytes(size_, price::kCopy);
    // Half as much again stays free, so that D and N in turn do not move the text each time.
    const size_t wanted = size_ + size_ / 2 + count;
    const size_t capacity = wanted > capacity_ ? wanted + 200 : capacity_;
    char* block = capacity > capacity_ ? static_cast<char*>(allocate_priced(capacity)) : block_;
    if (size_ > 0) std::memmove(block, begin_, size_);
    if (block != block_ && block_ != nullptr) deallocate(block_, capacity_);
    begin_ = block_ = block;
    capacity_ = capacity;
    room_ = capacity - size_;
  }

  const char* begin_ = nullptr;
  size_t size_ = 0;
  size_t room_ = 0;  // never 0 for text of our own
  char* block_ = nullptr;
  size_t capacity_ = 0;
};

}  // namespace fuelsh::sed
