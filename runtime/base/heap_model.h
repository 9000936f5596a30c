// A bound on the memory that freed blocks can strand. The heap keeps small blocks in pages of one size each, and one
// survivor keeps a whole page. The bound comes from counts alone, so it is the same on every run.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace fuelsh {

class HeapModel {
 public:
  // True when that size now has more blocks than ever, and so needs more pages.
  bool add(size_t bytes) {
    if (bytes > kLargestPaged) return false;
    Size& size = sizes_[index_of(bytes)];
    if (++size.live <= size.most) return false;
    size.most = size.live;
    reached_ += bytes;
    return true;
  }
  void remove(size_t bytes) {
    if (bytes <= kLargestPaged) --sizes_[index_of(bytes)].live;
  }
  // Whether more than `limit` bytes may be stranded. It looks closely only now and then.
  bool strands_more_than(size_t limit) { return reached_ > limit && recount(limit) > limit; }

 private:
  // mimalloc's figures.
  static constexpr size_t kLargestPaged = 128 << 10;
  static constexpr size_t kLargestInSmallPage = 16 << 10;
  static constexpr size_t kSmallPage = 64 << 10;
  static constexpr size_t kMediumPage = 512 << 10;

  struct Size {
    uint32_t live = 0;
    uint32_t most = 0;  // that its pages may still have room for
  };

  // Four sizes to each doubling, from 32 bytes.
  static size_t index_of(size_t bytes) {
    const size_t size = bytes > 32 ? bytes : 32;
    const auto shift = static_cast<size_t>(std::bit_width(size)) - 3;
    return shift * 4 + (size >> shift) - 16;
  }
  size_t recount(size_t limit);

  Size sizes_[49];
  size_t reached_ = 0;
};

}  // namespace fuelsh
