#include "builtins/awk/number.h"

#include <charconv>
#include <cmath>

#include "runtime/base/read_float.h"
#include "runtime/base/text.h"

namespace fuelsh::awk {
namespace {

// With this few digits the mantissa and its power of ten are both exact, so one division rounds correctly.
constexpr size_t kExactDigits = 15;
constexpr double kPowersOfTen[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

size_t skip_space(std::string_view text, size_t at) {
  const size_t start = at;
  while (at < text.size() && is_space(text[at])) ++at;
  if (at > start) charge_bytes(at - start, price::kByteLoop);
  return at;
}

// Out of range: whether the number is huge rather than tiny.
bool overflows(std::string_view digits) {
  const size_t mark = digits.find_first_of("eE");
  const std::string_view mantissa = digits.substr(0, mark);
  const auto point = static_cast<double>(std::min(mantissa.find('.'), mantissa.size()));
  const double scale = point - static_cast<double>(mantissa.find_first_not_of("0."));
  if (mark == kNowhere) return scale > 0;
  double exponent = 0;
  for (const char c : digits.substr(mark)) exponent = is_digit(c) ? exponent * 10 + (c - '0') : exponent;
  return scale + (digits[mark + 1] == '-' ? -exponent : exponent) > 0;
}

// Only +inf, -inf, +nan and -nan count, so that "nancy" is 0.
bool is_named(std::string_view text, std::string_view name) {
  return text.size() >= 3 && to_lower(text[0]) == name[0] && to_lower(text[1]) == name[1] &&
         to_lower(text[2]) == name[2] && skip_space(text, 3) == text.size();
}

[[gnu::noinline]] ParsedNumber parse_in_full(std::string_view text) {
  size_t at = skip_space(text, 0);
  const bool negative = at < text.size() && text[at] == '-';
  const bool has_sign = negative || (at < text.size() && text[at] == '+');
  at += has_sign ? 1 : 0;
  const std::string_view rest = text.substr(at);
  if (has_sign && is_named(rest, "inf")) return {negative ? -HUGE_VAL : HUGE_VAL, text.size(), true};
  if (has_sign && is_named(rest, "nan")) return {std::copysign(NAN, negative ? -1.0 : 1.0), text.size(), true};
  if (rest.empty() || (!is_digit(rest[0]) && rest[0] != '.')) return {};
  double value = 0;
  const auto [end, error] = read_float(rest.data(), rest.data() + rest.size(), value);
  const auto length = static_cast<size_t>(end - rest.data());
  charge(2 * price::kItem + current_meter->fuel_for(length, price::kHeavy));
  if (length == 0) return {};
  if (error != std::errc()) value = overflows(rest.substr(0, length)) ? HUGE_VAL : 0;
  return {negative ? -value : value, at + length, skip_space(text, at + length) == text.size()};
}

}  // namespace

ParsedNumber leading_number(std::string_view text) {
  owe(2 * price::kStep);
  if (text.empty() || text[0] > '9') return {};
  if (text.size() > kExactDigits) return parse_in_full(text);
  const bool negative = text[0] == '-';
  const size_t start = negative ? 1 : 0;
  size_t at = start;
  int64_t mantissa = 0;
  const auto take_digits = [&] {
    for (; at < text.size() && is_digit(text[at]); ++at) mantissa = mantissa * 10 + (text[at] - '0');
  };
  take_digits();
  if (at == start) return parse_in_full(text);
  auto value = static_cast<double>(mantissa);
  if (at < text.size() && text[at] == '.') {
    const size_t fraction = ++at;
    take_digits();
    value = static_cast<double>(mantissa) / kPowersOfTen[at - fraction];
  }
  if (at < text.size() && (to_lower(text[at]) == 'e' || is_space(text[at]))) return parse_in_full(text);
  return {negative ? -value : value, at, at == text.size()};
}

ParsedNumber leading_number_in_any_base(std::string_view text) {
  if (text.size() < 2 || text[0] != '0') return leading_number(text);
  const int base = to_lower(text[1]) == 'x' ? 16 : 8;
  size_t at = base == 16 ? 2 : 1;
  double value = 0;
  for (; at < text.size() && hex_value(text[at]) >= 0 && hex_value(text[at]) < base; ++at) {
    value = value * base + hex_value(text[at]);
  }
  charge_bytes(at, price::kHeavy);
  const bool decimal = base == 16 ? at == 2 : at < text.size() && contains("89.eE", text[at]);
  return decimal ? leading_number(text) : ParsedNumber{value, at, at == text.size()};
}

}  // namespace fuelsh::awk
