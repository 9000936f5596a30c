// bash and the GNU tools work in long double, which on x86 has 64 bits of mantissa. Where it has more, as in
// WebAssembly and on Arm, these give the digits that x86 would.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstddef>

namespace fuelsh {

inline constexpr int kExtendedBits = 64;
inline constexpr bool kLongDoubleIsExtended = LDBL_MANT_DIG == kExtendedBits;

// For the result of each conversion and operation.
inline long double extended(long double number) {
  if (kLongDoubleIsExtended || !std::isfinite(number)) return number;
  int exponent = 0;
  const long double mantissa = std::frexp(number, &exponent);
  return std::ldexp(std::rint(std::ldexp(mantissa, kExtendedBits)), exponent - kExtendedBits);
}

// As snprintf with %.*Lf and its like, for a number without a sign. A negative precision is none. Gives the length.
size_t print_extended(char* out, size_t room, long double magnitude, char letter, int precision, bool alternate);

}  // namespace fuelsh
