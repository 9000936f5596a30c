// A stable sort whose comparisons are the same with every standard library, for orders that charge or that have ties.
#pragma once

#include <algorithm>
#include <iterator>

#include "runtime/base/memory.h"

namespace fuelsh {

template <class T, class Less>
void merge_sort(Vector<T>& items, Less less) {
  Vector<T> left;
  for (size_t run = 1; run < items.size(); run *= 2) {
    for (size_t start = 0; start + run < items.size(); start += 2 * run) {
      T* out = items.data() + start;
      T* right = out + run;
      T* const end = items.data() + std::min(start + 2 * run, items.size());
      if (!less(*right, right[-1])) continue;
      left.assign(std::make_move_iterator(out), std::make_move_iterator(right));
      for (T& item : left) {
        while (right != end && less(*right, item)) *out++ = std::move(*right++);
        *out++ = std::move(item);
      }
    }
  }
}

}  // namespace fuelsh
