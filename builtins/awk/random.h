// rand(). It gives gawk's sequence for a seed: an additive lagged generator, read through a shuffle table.
#pragma once

#include "runtime/base/memory.h"

namespace fuelsh::awk {

class RandomNumbers : public Allocated {
 public:
  explicit RandomNumbers(uint32_t seed) {
    charge(kShuffled + 20 * kLag);
    state_[0] = seed;
    for (size_t i = 1; i < kLag; ++i) {
      const int64_t previous = state_[i - 1] != 0 ? static_cast<int32_t>(state_[i - 1]) : 123459876;
      state_[i] = static_cast<uint32_t>((previous * 16807 % INT32_MAX + INT32_MAX) % INT32_MAX);
    }
    for (uint32_t& entry : table_) entry = step();
    last_ = step();
    for (size_t i = 0; i < 10 * kLag; ++i) draw();
  }

  double next() {
    const double low = draw();
    const double number = (0.5 + (low * 0x1p-31 + draw()) * 0x1p-31) - 0.5;
    return number < 1 ? number : 0;
  }

 private:
  static constexpr size_t kLag = 63;
  static constexpr size_t kShuffled = 512;

  uint32_t step() {
    const uint32_t previous = state_[at_];
    at_ = at_ + 1 < kLag ? at_ + 1 : 0;
    return (state_[at_] += previous) >> 1;
  }
  uint32_t draw() { return last_ = std::exchange(table_[last_ % kShuffled], step()); }

  uint32_t state_[kLag];
  uint32_t table_[kShuffled];
  uint32_t last_ = 0;
  size_t at_ = 0;
};

}  // namespace fuelsh::awk
