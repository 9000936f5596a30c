#include "runtime/regex/byte_class.h"

#include "runtime/base/processor.h"

namespace fuelsh::re {

ByteClass::ByteClass(const ByteSet& members) : members_(members) {
  bool all_high = true;
  [[maybe_unused]] bool any_high = false;
  for (unsigned half = 0; half < 8; ++half) {
    for (unsigned lows = members.with_high_half(half); lows != 0; lows &= lows - 1)
      by_low_half_[std::countr_zero(lows)] |= 1U << half;
    all_high &= members.with_high_half(8 + half) == 0xFFFF;
    any_high |= members.with_high_half(8 + half) != 0;
  }
  high_members_ = all_high ? 0xFFFF : 0;
#ifdef __x86_64__
  vectors_ = all_high == any_high && CPU_FEATURE_ACTIVE(SSSE3);
#endif
}

ByteClass ByteClass::inverse() const {
  ByteSet others = members_;
  others.invert(false);
  return ByteClass(others);
}

}  // namespace fuelsh::re
