#include "builtins/support/sizes.h"

#include <charconv>

#include "runtime/base/format.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

constexpr std::string_view kPrefixes = "KMGTPEZY";

uint64_t divide_up(uint64_t number, uint64_t by) { return number / by + (number % by != 0 ? 1 : 0); }

std::optional<uint64_t> parse_digits(std::string_view text, bool has_bases) {
  owe_bytes(text.size(), price::kByteLoop);
  while (!text.empty() && is_space(text[0])) text.remove_prefix(1);
  if (text.starts_with('+')) text.remove_prefix(1);
  const int base = !has_bases || text.size() < 2 || text[0] != '0' ? 10 : to_lower(text[1]) == 'x' ? 16 : 8;
  if (base == 16) text.remove_prefix(2);
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<uint64_t> parse_unsigned(std::string_view text) { return parse_digits(text, false); }

std::optional<uint64_t> parse_c_unsigned(std::string_view text) { return parse_digits(text, true); }

std::optional<uint64_t> parse_size(std::string_view text) {
  owe_bytes(text.size(), price::kByteLoop);
  while (!text.empty() && is_space(text[0])) text.remove_prefix(1);
  if (text.size() > 1 && text[0] == '+' && is_digit(text[1])) text.remove_prefix(1);
  if (text.empty()) return std::nullopt;
  uint64_t size = is_digit(text[0]) ? 0 : 1;
  for (; !text.empty() && is_digit(text[0]); text.remove_prefix(1)) {
    if (__builtin_mul_overflow(size, 10, &size) || __builtin_add_overflow(size, text[0] - '0', &size)) return {};
  }
  if (text.empty()) return size;
  if (text == "b") return __builtin_mul_overflow(size, 512, &size) ? std::nullopt : std::optional(size);
  const size_t power = kPrefixes.find(contains("kmgt", text[0]) ? to_upper(text[0]) : text[0]);
  const std::string_view unit = text.substr(1);
  if (power == kNowhere || !(unit.empty() || unit == "B" || unit == "iB")) return std::nullopt;
  for (size_t step = 0; step <= power; ++step) {
    if (__builtin_mul_overflow(size, unit == "B" ? 1000 : 1024, &size)) return std::nullopt;
  }
  return size;
}

String human_size(uint64_t bytes, unsigned base) {
  if (bytes < base) return formatted("{}", bytes);
  size_t power = 0;
  uint64_t unit = base;
  for (; divide_up(bytes, unit) >= base; unit *= base) ++power;
  const char prefix = power == 0 && base == 1000 ? 'k' : kPrefixes[power];
  const uint64_t tenths = bytes / unit * 10 + divide_up(bytes % unit * 10, unit);
  if (tenths < 100) return formatted("{}.{}{}", tenths / 10, tenths % 10, prefix);
  return formatted("{}{}", divide_up(bytes, unit), prefix);
}

}  // namespace fuelsh
