// The digits that printf gives a floating-point number: the same in every locale and on every platform, and metered.
#pragma once

#include <string_view>

#include "runtime/base/memory.h"

namespace fuelsh {

class FloatDigits {
 public:
  // `magnitude` has no sign, and %a gets no 0x. `letter` is e, f, g, a or a capital. A negative precision is none.
  FloatDigits(double magnitude, char letter, int precision, bool alternate = false);
  // For a number that `extended` has rounded.
  FloatDigits(long double magnitude, char letter, int precision, bool alternate = false);
  FloatDigits(const FloatDigits&) = delete;
  FloatDigits& operator=(const FloatDigits&) = delete;

  std::string_view view() const { return view_; }

 private:
  template <class Float>
  void spell(Float magnitude, char letter, int precision, bool alternate);

  char nearby_[96];
  Vector<char> larger_;
  std::string_view view_;
};

}  // namespace fuelsh
