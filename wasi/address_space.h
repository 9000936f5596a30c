// A range of the host's addresses. Its users count what they make usable.
#pragma once

#include <cstddef>

namespace fuelsh::wasi {

class AddressSpace {
 public:
  enum class Use : bool { Memory, Stack };

  // A stack is usable at once, and memory as far as `open_up_to`. These call `host_is_short` on failure.
  AddressSpace(size_t size, Use use);
  void open_up_to(size_t size);
  ~AddressSpace();
  AddressSpace(const AddressSpace&) = delete;
  AddressSpace& operator=(const AddressSpace&) = delete;

  char* begin() const { return begin_; }
  char* end() const { return begin_ + size_; }
  size_t size() const { return size_; }

 private:
  char* begin_;
  size_t size_;
  size_t open_ = 0;
};

}  // namespace fuelsh::wasi
