#include "builtins/text/real.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "builtins/support/extended.h"
#include "runtime/base/read_float.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

// Converting between bases takes time in the square of the digits that it needs.
void charge_conversion(size_t digits) { charge(static_cast<int64_t>(40 + digits * 4 + digits * digits / 64)); }

size_t decimal_magnitude(Real number) {
  return std::isfinite(number) && number != 0 ? static_cast<size_t>(std::abs(std::ilogb(number))) / 3 + 1 : 1;
}

// Moves text up to the next conversion into `literal`.
void take_literal(std::string_view& format, String& literal) {
  while (!format.empty() && (format[0] != '%' || format.starts_with("%%"))) {
    literal += format[0];
    format.remove_prefix(format[0] == '%' ? 2 : 1);
  }
}

int take_digits(std::string_view& text) {
  int64_t number = 0;
  for (; !text.empty() && is_digit(text[0]); text.remove_prefix(1)) {
    number = std::min<int64_t>(number * 10 + (text[0] - '0'), INT32_MAX);
  }
  return static_cast<int>(number);
}

#ifdef _LIBCPP_VERSION  // whose to_chars writes a long double as a double
char* write_real(String& text, Real magnitude, std::chars_format style, int precision) {
  using enum std::chars_format;
  const char letter = style == fixed ? 'f' : style == scientific ? 'e' : style == hex ? 'a' : 'g';
  const size_t size = print_extended(text.data(), text.size(), magnitude, letter, precision, false);
  const size_t prefix = text.starts_with("0x") ? 2 : 0;
  return text.erase(0, prefix).data() + size - prefix;
}
#else
char* write_real(String& text, Real magnitude, std::chars_format style, int precision) {
  char* end = text.data() + text.size();
  return precision < 0 ? std::to_chars(text.data(), end, magnitude, style).ptr
                       : std::to_chars(text.data(), end, magnitude, style, precision).ptr;
}
#endif

String digits_of(Real magnitude, std::chars_format style, int precision) {
  const auto places = static_cast<size_t>(std::max(precision, 0));
  const size_t whole = decimal_magnitude(magnitude);
  String text(whole + places + 32, '\0');
  charge_bytes(text.size(), price::kByteLoop);
  charge_conversion(whole + std::min<size_t>(places, whole + 64));
  // A double's digits are the same, and come several times faster.
  const auto narrow = static_cast<double>(magnitude);
  const char* end = narrow == magnitude && style != std::chars_format::hex
                        ? std::to_chars(text.data(), text.data() + text.size(), narrow, style, precision).ptr
                        : write_real(text, magnitude, style, precision);
  text.resize(static_cast<size_t>(end - text.data()));
  return text;
}

// %#g, which keeps its trailing zeros.
String all_significant_digits(Real magnitude, int precision) {
  precision = std::max(precision, 1);
  String text = digits_of(magnitude, std::chars_format::scientific, precision - 1);
  const int64_t exponent = parse_integer(std::string_view(text).substr(text.find('e') + 1)).value_or(0);
  if (exponent < -4 || exponent >= precision) return text;
  return digits_of(magnitude, std::chars_format::fixed, precision - 1 - static_cast<int>(exponent));
}

}  // namespace

std::optional<Real> take_real(std::string_view& text) {
  std::string_view rest = text;
  charge_bytes(rest.size(), price::kByteLoop);
  while (!rest.empty() && is_space(rest[0])) rest.remove_prefix(1);
  const bool negative = rest.starts_with('-');
  if (negative || rest.starts_with('+')) rest.remove_prefix(1);
  if (rest.empty() || rest[0] == '-') return std::nullopt;
  const bool hex = rest.size() > 2 && rest[0] == '0' && to_lower(rest[1]) == 'x' && hex_value(rest[2]) >= 0;
  if (hex) rest.remove_prefix(2);
  Real number = 0;
  const String digits(rest);  // for long double, libstdc++ may read up to a NUL whatever the range says
  const auto [end, error] = read_float(digits.data(), digits.data() + digits.size(), number,
                                       hex ? std::chars_format::hex : std::chars_format::general);
  if (error == std::errc::invalid_argument) return std::nullopt;
  const std::string_view used(rest.data(), static_cast<size_t>(end - digits.data()));
  if (error != std::errc()) number = contains(used, '-') ? 0 : std::numeric_limits<Real>::infinity();
  charge_conversion(error != std::errc() ? 1000 : std::min<size_t>(used.size(), 5000) + decimal_magnitude(number) / 4);
  text = rest.substr(used.size());
  return extended(negative ? -number : number);
}

std::optional<Real> parse_real(std::string_view text) {
  const std::optional<Real> number = take_real(text);
  return text.empty() ? number : std::nullopt;
}

String RealFormat::parse(std::string_view format, std::string_view letters) {
  charge_bytes(format.size(), price::kByteLoop);
  take_literal(format, before);
  if (format.empty()) return "has no % directive";
  for (format.remove_prefix(1); !format.empty() && contains("-+#0 '", format[0]); format.remove_prefix(1)) {
    if (!contains(flags, format[0])) flags += format[0];
  }
  width = static_cast<size_t>(take_digits(format));
  if (format.starts_with('.')) {
    format.remove_prefix(1);
    precision = take_digits(format);
  }
  if (format.starts_with('L')) format.remove_prefix(1);
  if (format.empty()) return "ends in %";
  letter = format[0];
  if (!contains(letters, letter)) return formatted("has unknown %{} directive", letter);
  format.remove_prefix(1);
  take_literal(format, after);
  return format.empty() ? "" : "has too many % directives";
}

String RealFormat::render(Real number) const {
  const char kind = to_lower(letter);
  const bool finite = std::isfinite(number);
  const bool alternate = finite && contains(flags, '#');
  const std::chars_format style = kind == 'f'   ? std::chars_format::fixed
                                  : kind == 'e' ? std::chars_format::scientific
                                  : kind == 'a' ? std::chars_format::hex
                                                : std::chars_format::general;
  const int places = precision < 0 && kind != 'a' ? 6 : precision;
  const Real magnitude = std::fabs(number);
  String text =
      alternate && kind == 'g' ? all_significant_digits(magnitude, places) : digits_of(magnitude, style, places);
  if (alternate && !contains(text, '.')) text.insert(std::min(text.find(kind == 'a' ? 'p' : 'e'), text.size()), 1, '.');
  String lead = std::signbit(number) ? "-" : contains(flags, '+') ? "+" : contains(flags, ' ') ? " " : "";
  if (kind == 'a' && finite) lead += "0x";
  const size_t gap = width - std::min(width, lead.size() + text.size());
  if (contains(flags, '-')) text.append(gap, ' ');
  else if (contains(flags, '0') && finite) lead.append(gap, '0');
  else lead.insert(0, gap, ' ');
  lead += text;
  charge_bytes(lead.size(), price::kByteLoop);
  if (is_upper(letter)) std::transform(lead.begin(), lead.end(), lead.begin(), to_upper);
  return lead;
}

}  // namespace fuelsh
