// bash and the GNU tools work in long double, which on x86 has 64 bits of mantissa. Where it has more, as in
// WebAssembly and on Arm, these give the digits that x86 would.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>

namespace fuelsh {

using Real = long double;

inline constexpr int kExtendedBits = 64;
inline constexpr bool kLongDoubleIsExtended = LDBL_MANT_DIG == kExtendedBits;

// For the result of each conversion and operation.
inline long double extended(long double number) {
  if (kLongDoubleIsExtended || !std::isfinite(number)) return number;
  int exponent = 0;
  const long double mantissa = std::frexp(number, &exponent);
  return std::ldexp(std::rint(std::ldexp(mantissa, kExtendedBits)), exponent - kExtendedBits);
}

// A bound on how many digits lie between the point and the number's first.
inline size_t decimal_magnitude(auto number) {
  return std::isfinite(number) && number != 0 ? static_cast<size_t>(std::abs(std::ilogb(number))) / 3 + 1 : 1;
}
// Converting between bases takes time in the square of the digits that it needs.
void charge_base_conversion(size_t digits);

// As strtold in the C locale: consumes the number that `text` starts with, if there is one.
std::optional<Real> take_real(std::string_view& text, bool* out_of_range = nullptr);
// The whole text must be the number.
std::optional<Real> parse_real(std::string_view text);

}  // namespace fuelsh
