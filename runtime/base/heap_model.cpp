#include "runtime/base/heap_model.h"

#include <algorithm>
#include <iterator>

namespace fuelsh {

size_t HeapModel::recount(size_t limit) {
  size_t stranded = 0;
  for (size_t index = 0; index < std::size(sizes_); ++index) {
    Size& size = sizes_[index];
    const size_t block = size_of_class(index);
    const size_t per_page = (block <= kLargestInSmallPage ? kSmallPage : kMediumPage) / block;
    size.most = static_cast<uint32_t>(std::min<size_t>(size.most, size.live * per_page));
    stranded += (size.most - size.live) * block;
  }
  reached_ = limit - limit / 16;
  return stranded;
}

}  // namespace fuelsh
