#include "builtins/support/extended.h"

#include <algorithm>
#include <limits>

#include "runtime/base/read_float.h"
#include "runtime/base/text.h"

namespace fuelsh {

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
