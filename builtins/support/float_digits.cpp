#include "builtins/support/float_digits.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdio>
#include <span>

#include "builtins/support/extended.h"
#include "runtime/base/format.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

__extension__ using Product = unsigned __int128;

constexpr int kDefaultPrecision = 6;
constexpr uint64_t kEverydayScales[] = {1, 10, 100, 1000, 10'000, 100'000, 1'000'000};

// The number is mantissa / 2^shift.
struct BinaryParts {
  uint64_t mantissa;
  int shift;
};

BinaryParts binary_parts(double magnitude) {
  constexpr uint64_t kHiddenBit = uint64_t{1} << 52;
  const auto bits = std::bit_cast<uint64_t>(magnitude);
  return {(bits & (kHiddenBit - 1)) | kHiddenBit, 1075 - static_cast<int>(bits >> 52)};
}

BinaryParts binary_parts(Real magnitude) {
  int exponent = 0;
  const Real mantissa = std::frexp(magnitude, &exponent);
  return {static_cast<uint64_t>(mantissa * 0x1p64L), kExtendedBits - exponent};
}

// As in %.2f of a price: its digits take one exact multiplication.
bool is_everyday(auto magnitude, int precision) {
  return precision < std::ssize(kEverydayScales) && magnitude < 1e12 && magnitude >= 1e-9;
}

char* write_everyday(char* out, BinaryParts number, int precision) {
  const Product scaled = Product{number.mantissa} * kEverydayScales[precision];
  const Product just_under_half = (Product{1} << (number.shift - 1)) - 1;
  const auto rounded =
      static_cast<uint64_t>((scaled + just_under_half + ((scaled >> number.shift) & 1)) >> number.shift);
  out = std::to_chars(out, out + 20, rounded / kEverydayScales[precision]).ptr;
  if (precision == 0) return out;
  char* end = std::to_chars(out, out + 20, rounded % kEverydayScales[precision] + kEverydayScales[precision]).ptr;
  *out = '.';
  return end;
}

// Gives a bound on the digits before the point.
size_t charge_for_digits(double magnitude, char style, size_t places) {
  const size_t whole = style == 'f' && magnitude >= 1 ? decimal_magnitude(magnitude) : 1;
  charge(6 * price::kItem + static_cast<int64_t>(places + whole - 1));
  return whole;
}

size_t charge_for_digits(Real magnitude, char /*style*/, size_t places) {
  const size_t whole = decimal_magnitude(magnitude);
  charge_bytes(whole + places, price::kByteLoop);
  // No number has more places than this that are not zeros.
  charge_base_conversion(whole + std::min(places, 4 * whole + kExtendedBits));
  return whole;
}

std::chars_format format_of(char style) {
  using enum std::chars_format;
  return style == 'f' ? fixed : style == 'e' ? scientific : style == 'g' ? general : hex;
}

char* write_styled(std::span<char> room, double magnitude, char style, int precision) {
  char* const limit = room.data() + room.size();
  return precision < 0 ? std::to_chars(room.data(), limit, magnitude, format_of(style)).ptr
                       : std::to_chars(room.data(), limit, magnitude, format_of(style), precision).ptr;
}

// x86 puts four bits before the point, so that 1 is 0x8p-3.
String hexadecimal(Real magnitude, int precision) {
  constexpr int kPlaces = kExtendedBits / 4 - 1;
  int exponent = 0;
  const Real mantissa = std::frexp(magnitude, &exponent);
  if (magnitude != 0) exponent -= 4;
  const int kept = precision < 0 ? kPlaces : std::min(precision, kPlaces);
  Real bits = std::rint(std::ldexp(mantissa, 4 + 4 * kept));
  if (bits == std::ldexp(1.0L, 4 + 4 * kept)) {
    bits /= 16;
    exponent += 4;
  }
  String digits = formatted("{:0{}x}", static_cast<uint64_t>(bits), kept + 1);
  digits.resize(precision < 0 ? std::max<size_t>(digits.find_last_not_of('0') + 1, 1) : size_t{1} + precision, '0');
  if (digits.size() > 1) digits.insert(1, 1, '.');
  append_format(digits, "p{:+}", exponent);
  return digits;
}

char* write_styled(std::span<char> room, Real magnitude, char style, int precision) {
  if (style == 'a') return room.data() + hexadecimal(magnitude, precision).copy(room.data(), room.size());
  // A double's digits are the same, and come several times faster.
  if (const auto narrow = static_cast<double>(magnitude); narrow == magnitude)
    return write_styled(room, narrow, style, precision);
#ifdef _LIBCPP_VERSION  // whose to_chars writes a long double as a double
  const char format[] = {'%', '.', '*', 'L', style, '\0'};
  return room.data() + std::max(std::snprintf(room.data(), room.size(), format, precision, magnitude), 0);
#else
  return std::to_chars(room.data(), room.data() + room.size(), magnitude, format_of(style), precision).ptr;
#endif
}

// With the # flag there is always a point, and %g keeps its trailing zeros.
char* write_alternate(std::span<char> room, auto magnitude, char style, int precision) {
  char* const out = room.data();
  const int places = style == 'g' ? std::max(precision, 1) - 1 : precision;
  char* end = write_styled(room, magnitude, style == 'g' ? 'e' : style, places);
  if (style == 'g') {
    const auto exponent = static_cast<int>(parse_integer({std::find(out, end, 'e') + 1, end}).value_or(0));
    if (exponent >= -4 && exponent <= places) end = write_styled(room, magnitude, 'f', places - exponent);
  }
  if (std::find(out, end, '.') != end) return end;
  *end = '.';
  std::rotate(std::find(out, end, style == 'a' ? 'p' : 'e'), end, end + 1);
  return end + 1;
}

}  // namespace

template <class Float>
void FloatDigits::spell(Float magnitude, char letter, int precision, bool alternate) {
  const char style = to_lower(letter);
  // The libraries add to the precision in an int.
  precision = precision < 0 && style != 'a' ? kDefaultPrecision : std::min(precision, INT32_MAX / 2);
  if (style == 'f' && !alternate && is_everyday(magnitude, precision)) {
    view_ = {nearby_, write_everyday(nearby_, binary_parts(magnitude), precision)};
  } else if (!std::isfinite(magnitude)) {
    const bool capital = is_upper(letter);
    view_ = std::isnan(magnitude) ? (capital ? "NAN" : "nan") : (capital ? "INF" : "inf");
  } else {
    constexpr size_t kPointAndExponent = 32;  // or all the places of a %a that has no precision
    const auto places = static_cast<size_t>(std::max(precision, 0));
    const size_t size = charge_for_digits(magnitude, style, places) + places + kPointAndExponent;
    if (size > sizeof nearby_) larger_.resize(size);
    const std::span<char> room = larger_.empty() ? std::span<char>(nearby_) : larger_;
    char* end = alternate ? write_alternate(room, magnitude, style, precision)
                          : write_styled(room, magnitude, style, precision);
    if (is_upper(letter)) std::transform(room.data(), end, room.data(), to_upper);
    view_ = {room.data(), end};
  }
}

FloatDigits::FloatDigits(double magnitude, char letter, int precision, bool alternate) {
  spell(magnitude, letter, precision, alternate);
}

FloatDigits::FloatDigits(long double magnitude, char letter, int precision, bool alternate) {
  charge(6 * price::kItem);
  spell(magnitude, letter, precision, alternate);
}

}  // namespace fuelsh
