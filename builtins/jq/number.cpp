#include "builtins/jq/number.h"

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>

#include "runtime/base/read_float.h"

namespace fuelsh::jq {
namespace {

constexpr int64_t kMaxExponent = 999'999'999;

// coefficient * 10^exponent
struct DecimalParts {
  bool negative = false;
  String coefficient;  // no leading zeros, so empty for zero
  int64_t exponent = 0;

  int64_t length() const { return static_cast<int64_t>(coefficient.size()); }
  int64_t adjusted() const { return exponent + std::max<int64_t>(length(), 1) - 1; }
};

bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

bool split_decimal(std::string_view text, DecimalParts& parts) {
  owe(price::kAllocation + static_cast<int64_t>(text.size()));
  parts.negative = take_sign(text);
  bool point = false;
  bool any_digit = false;
  for (; !text.empty() && (is_digit(text[0]) || (text[0] == '.' && !point)); text.remove_prefix(1)) {
    if (text[0] == '.') {
      point = true;
      continue;
    }
    any_digit = true;
    parts.exponent -= point ? 1 : 0;
    if (text[0] != '0' || !parts.coefficient.empty()) parts.coefficient += text[0];
  }
  if (!any_digit || text.empty()) return any_digit;
  if (to_lower(text[0]) != 'e') return false;
  text.remove_prefix(1);
  const bool small = take_sign(text);
  if (text.empty() || !all_digits(text)) return false;
  int64_t exponent = 0;
  for (const char c : text) exponent = std::min(exponent * 10 + (c - '0'), kMaxExponent * 100);
  parts.exponent += small ? -exponent : exponent;
  return true;
}

String canonical(const DecimalParts& parts) {
  String text = parts.coefficient.empty() ? "0" : parts.coefficient;
  const int64_t adjusted = parts.adjusted();
  if (parts.exponent > 0 || adjusted < -6) {
    if (text.size() > 1) text.insert(1, ".");
    text.append(adjusted < 0 ? "E" : "E+").append(Decimal(adjusted).view());
  } else if (parts.exponent < 0) {
    if (adjusted < 0) text.insert(0, static_cast<size_t>(-adjusted), '0');
    text.insert(text.size() - static_cast<size_t>(-parts.exponent), ".");
  }
  if (parts.negative) text.insert(0, "-");
  return text;
}

Json parse_special(std::string_view text) {
  const bool negative = take_sign(text);
  const auto is = [&](std::string_view word) { return std::ranges::equal(text, word, {}, to_lower); };
  if (is("nan")) return Json(std::nan(""));
  if (is("inf") || is("infinity")) return Json(negative ? -HUGE_VAL : HUGE_VAL);
  return Json::nothing();
}

// The shortest digits that read back, laid out as jq does.
char* format_double(double number, char* out) {
  char scientific[32];
  char* end = std::to_chars(scientific, std::end(scientific), number, std::chars_format::scientific).ptr;
  char* mark = std::find(scientific, end, 'e');
  int point = 0;
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, point);
  ++point;
  const auto count = static_cast<int>(std::count_if(scientific, mark, is_digit));
  if (point <= -4 || point > count + 15) return std::copy(scientific, end, out);
  if (scientific[0] == '-') *out++ = '-';
  if (point <= 0) out = std::copy_n("0.000", 2 - point, out);
  int written = 0;
  for (const char* digit = scientific; digit != mark; ++digit) {
    if (!is_digit(*digit)) continue;
    if (written++ == point && point > 0) *out++ = '.';
    *out++ = *digit;
  }
  return std::fill_n(out, std::max(point - count, 0), '0');
}

}  // namespace

Json parse_number(std::string_view text) {
  int64_t whole = 0;
  if (text.size() <= DBL_DIG && parse_canonical_integer(text, whole)) return Json(static_cast<double>(whole));
  DecimalParts parts;
  if (!split_decimal(text, parts)) return parse_special(text);
  owe(2 * price::kAllocation);
  take_sign(text);
  double number = 0;
  if (read_float(text.data(), text.data() + text.size(), number).ec != std::errc())
    number = parts.adjusted() > 0 ? HUGE_VAL : 0;
  if (parts.negative) number = -number;
  const bool prints_back = parts.length() > 0 && parts.length() <= DBL_DIG && parts.exponent < 0 &&
                           parts.coefficient.back() != '0' && parts.adjusted() >= -4;
  if (prints_back || parts.adjusted() > kMaxExponent) return Json(number);
  return Json::literal(number, canonical(parts));
}

NumberText::NumberText(const Json& number) {
  const double value = number.number();
  if (number.is_literal()) {
    view_ = number.digits();
  } else if (std::isnan(value)) {
    view_ = "null";
  } else if (std::fabs(value) < 1e15 && value == static_cast<double>(static_cast<int64_t>(value)) &&
             (value != 0 || !std::signbit(value))) {
    view_ = {buffer_, std::to_chars(buffer_, std::end(buffer_), static_cast<int64_t>(value)).ptr};
  } else {
    owe(3 * price::kAllocation);
    view_ = {buffer_, format_double(std::clamp(value, -DBL_MAX, DBL_MAX), buffer_)};
  }
}

Json negate_number(const Json& number) {
  const double value = 0 - number.number();
  if (!number.is_literal()) return Json(value);
  if (number.digits().starts_with('-')) return Json::literal(value, number.digits().substr(1));
  DecimalParts parts;
  split_decimal(number.digits(), parts);
  return parts.length() == 0 ? number : Json::literal(value, String("-").append(number.digits()));
}

Json absolute_number(const Json& number) { return std::signbit(number.number()) ? negate_number(number) : number; }

int compare_literals(const Json& left, const Json& right) {
  DecimalParts a;
  DecimalParts b;
  split_decimal(left.digits(), a);
  split_decimal(right.digits(), b);
  const auto sign = [](const DecimalParts& parts) { return parts.length() == 0 ? 0 : 1 - 2 * int{parts.negative}; };
  if (sign(a) != sign(b) || sign(a) == 0) return sign(a) - sign(b);
  if (a.adjusted() != b.adjusted()) return a.adjusted() < b.adjusted() ? -sign(a) : sign(a);
  const size_t width = std::max(a.coefficient.size(), b.coefficient.size());
  a.coefficient.resize(width, '0');
  b.coefficient.resize(width, '0');
  return sign(a) * std::clamp(a.coefficient.compare(b.coefficient), -1, 1);
}

int64_t to_integer(double number) {
  if (std::isnan(number)) return 0;
  if (number >= 0x1p63) return INT64_MAX;
  return number <= -0x1p63 ? INT64_MIN : static_cast<int64_t>(number);
}

}  // namespace fuelsh::jq
