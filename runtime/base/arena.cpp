#include "runtime/base/arena.h"

#include <algorithm>

#include "runtime/base/fresh_memory.h"

namespace fuelsh {

Arena::~Arena() {
  while (last_ != nullptr) {
    Block* block = std::exchange(last_, last_->previous);
    deallocate(block, block->bytes);
  }
}

void Arena::add_block(size_t bytes) {
  constexpr size_t kFirstBlock = 2048;
  constexpr size_t kLargestBlock = 64 << 10;
  const size_t usual = last_ != nullptr ? std::min(last_->bytes * 2, kLargestBlock) : kFirstBlock;
  const size_t size = std::max(usual, bytes + sizeof(Block));
  last_ = ::new (allocate_priced(size)) Block{last_, size};
  next_ = reinterpret_cast<char*>(last_ + 1);
  end_ = reinterpret_cast<char*>(last_) + size;
}

}  // namespace fuelsh
