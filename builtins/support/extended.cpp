#include "builtins/support/extended.h"

#include <algorithm>
#include <limits>

#include "runtime/base/read_float.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

struct ShortDecimal {
  size_t size = 0;
  Real value = 0;
};

// Up to 18 characters and no exponent. Both parts of the quotient are exact, so it is rounded once, as strtold's is.
ShortDecimal short_decimal(std::string_view text) {
  int64_t units = 0;
  int64_t scale = 1;
  size_t size = 0;
  bool point = false;
  for (; size < text.size() && (is_digit(text[size]) || (text[size] == '.' && !point)); ++size) {
    if (size == 18) return {};
    point |= text[size] == '.';
    if (text[size] == '.') continue;
    units = units * 10 + (text[size] - '0');
    if (point) scale *= 10;
  }
  if (size == (point ? 1U : 0U) || (size < text.size() && to_lower(text[size]) == 'e')) return {};
  return {size, extended(static_cast<Real>(units) / static_cast<Real>(scale))};
}

}  // namespace

void charge_base_conversion(size_t digits) { charge(static_cast<int64_t>(40 + digits * 4 + digits * digits / 64)); }

std::optional<Real> take_real(std::string_view& text, bool* out_of_range) {
  std::string_view rest = text;
  charge_bytes(rest.size(), price::kByteLoop);
  while (!rest.empty() && is_space(rest[0])) rest.remove_prefix(1);
  const bool negative = rest.starts_with('-');
  if (negative || rest.starts_with('+')) rest.remove_prefix(1);
  if (rest.empty() || rest[0] == '-') return std::nullopt;
  const size_t first_digit = rest.size() > 3 && rest[2] == '.' ? 3 : 2;
  const bool hex = rest.size() > 2 && rest[0] == '0' && to_lower(rest[1]) == 'x' && hex_value(rest[first_digit]) >= 0;
  if (hex) rest.remove_prefix(2);
  if (const auto [size, value] = hex ? ShortDecimal() : short_decimal(rest); size > 0) {
    charge(price::kAllocation);
    if (out_of_range != nullptr) *out_of_range = false;
    text = rest.substr(size);
    return negative ? -value : value;
  }
  Real number = 0;
  const String digits(rest);  // for long double, libstdc++ may read up to a NUL whatever the range says
  const auto [end, error] = read_float(digits.data(), digits.data() + digits.size(), number,
                                       hex ? std::chars_format::hex : std::chars_format::general);
  if (error == std::errc::invalid_argument) return std::nullopt;
  const std::string_view used(rest.data(), static_cast<size_t>(end - digits.data()));
  if (error != std::errc()) number = contains(used, '-') ? 0 : std::numeric_limits<Real>::infinity();
  charge_base_conversion(error != std::errc() ? 1000
                                              : std::min<size_t>(used.size(), 5000) + decimal_magnitude(number) / 4);
  if (out_of_range != nullptr) *out_of_range = error != std::errc();
  text = rest.substr(used.size());
  return extended(negative ? -number : number);
}

std::optional<Real> parse_real(std::string_view text) {
  const std::optional<Real> number = take_real(text);
  return text.empty() ? number : std::nullopt;
}

}  // namespace fuelsh
