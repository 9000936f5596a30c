// A bound on the memory that freed blocks can strand. The heap keeps small blocks in pages of one size each, and one
// survivor keeps a whole page. The bound comes from counts alone, so it is the same on every run.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/base/size_classes.h"

namespace fuelsh {

class HeapModel {
 public:
  // True when that size now has more blocks than ever, and so needs more pages.
  bool add(size_t bytes, size_t size_class) {
    Size& size = sizes_[size_class];
    const bool more = ++size.live > size.most;
    size.most += static_cast<uint32_t>(more);
    reached_ += more ? bytes : 0;
    return more;
  }
  void remove(size_t size_class) { --sizes_[size_class].live; }
  bool is_far_from(size_t limit) const { return reached_ <= limit; }
  // Whether more than `limit` bytes may be stranded. It looks closely only now and then.
  bool strands_more_than(size_t limit) { return reached_ > limit && recount(limit) > limit; }

 private:
  // mimalloc's figures.
  static constexpr size_t kLargestInSmallPage = 16 << 10;
  static constexpr size_t kSmallPage = 64 << 10;
  static constexpr size_t kMediumPage = 512 << 10;

  struct Size {
    uint32_t live = 0;
    uint32_t most = 0;  // that its pages may still have room for
  };

  size_t recount(size_t limit);

  Size sizes_[kSizeClasses];
  size_t reached_ = 0;
};

}  // namespace fuelsh
