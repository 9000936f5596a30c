#include "builtins/support/extended.h"

#include <algorithm>
#include <cstdint>
#include <cstdio>

#include "runtime/base/format.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

// x86 puts four bits before the point, so that 1 is 0x8p-3.
String hexadecimal(long double magnitude, int precision, bool alternate) {
  constexpr int kPlaces = kExtendedBits / 4 - 1;
  int exponent = 0;
  const long double mantissa = std::frexp(magnitude, &exponent);
  if (magnitude != 0) exponent -= 4;
  const int kept = precision < 0 ? kPlaces : std::min(precision, kPlaces);
  long double bits = std::rint(std::ldexp(mantissa, 4 + 4 * kept));
  if (bits == std::ldexp(1.0L, 4 + 4 * kept)) bits /= 16, exponent += 4;
  String digits = formatted("{:0{}x}", static_cast<uint64_t>(bits), kept + 1);
  digits.resize(precision < 0 ? std::max<size_t>(digits.find_last_not_of('0') + 1, 1) : size_t{1} + precision, '0');
  if (digits.size() > 1 || alternate) digits.insert(1, 1, '.');
  return formatted("0x{}p{:+}", digits, exponent);
}

}  // namespace

size_t print_extended(char* out, size_t room, long double magnitude, char letter, int precision, bool alternate) {
  if (!kLongDoubleIsExtended && to_lower(letter) == 'a' && std::isfinite(magnitude)) {
    const Unmetered as_the_c_library;
    String text = hexadecimal(magnitude, precision, alternate);
    if (letter == 'A') std::ranges::transform(text, text.begin(), to_upper);
    return text.copy(out, room);
  }
  const char format[] = {'%', alternate ? '#' : '-', '.', '*', 'L', letter, '\0'};
  return static_cast<size_t>(std::max(std::snprintf(out, room, format, precision, magnitude), 0));
}

}  // namespace fuelsh
