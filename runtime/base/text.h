// ASCII classes and decimal numbers, with no locale.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "runtime/base/lanes.h"
#include "runtime/base/memory.h"

namespace fuelsh {

inline constexpr size_t kNowhere = std::string_view::npos;

constexpr bool is_digit(int c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(int c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(int c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_alpha(int c) { return is_upper(c) || is_lower(c); }
constexpr bool is_alnum(int c) { return is_alpha(c) || is_digit(c); }
constexpr bool is_blank(int c) { return c == ' ' || c == '\t'; }
constexpr bool is_space(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_name_start(int c) { return is_alpha(c) || c == '_'; }
constexpr bool is_name_char(int c) {
  const auto code = static_cast<unsigned>(c);
  return (((code | 32) - 'a' < 26) | (code - '0' < 10) | (code == '_')) != 0;
}
inline constexpr auto kNameChars = [] {
  std::array<bool, 256> table{};
  for (size_t c = 0; c < table.size(); ++c) table[c] = is_name_char(static_cast<int>(c));
  return table;
}();
constexpr char to_lower(char c) { return is_upper(c) ? static_cast<char>(c + 32) : c; }
constexpr char to_upper(char c) { return is_lower(c) ? static_cast<char>(c - 32) : c; }
constexpr bool contains(std::string_view text, char c) { return text.find(c) != kNowhere; }
// The characters of a literal become a test of bits, where a search would be a call.
template <size_t kSize>
[[gnu::always_inline]] constexpr bool contains(const char (&literal)[kSize], char c) {
  return [&]<size_t... kAt>(std::index_sequence<kAt...>) __attribute__((always_inline)) {
    return ((literal[kAt] == c) || ...);
  }(std::make_index_sequence<kSize - 1>());
}
template <size_t kSize>
bool contains(char (&buffer)[kSize], char c) = delete;
// find_first_of would search the literal once for each character of the text.
template <size_t kSize>
[[gnu::always_inline]] constexpr bool contains_any(std::string_view text, const char (&literal)[kSize]) {
  for (const char c : text) {
    if (contains(literal, c)) return true;
  }
  return false;
}

// -1 when `c` is no hexadecimal digit.
constexpr int hex_value(int c) {
  if (is_digit(c)) return c - '0';
  const int lower = c | 32;
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

// The length of the letters, digits and underscores that `text` starts with.
constexpr size_t word_length(std::string_view text) {
  size_t length = 0;
  if (!std::is_constant_evaluated() && text.size() >= kLaneCount) {
    const Lanes lanes = lanes_at(text.data());
    length = first_true((((lanes | 32) - 'a') >= 26) & ((lanes - '0') >= 10) & (lanes != '_'));
    if (length < kLaneCount) return length;
  }
  while (length < text.size() && kNameChars[static_cast<unsigned char>(text[length])]) ++length;
  return length;
}
// The length of the shell name that `text` starts with.
constexpr size_t name_length(std::string_view text) {
  return text.empty() || is_digit(text[0]) ? 0 : word_length(text);
}
constexpr bool is_name(std::string_view text) { return !text.empty() && name_length(text) == text.size(); }

bool all_digits(std::string_view text);
std::string_view trim_space(std::string_view text);

// An optional sign and decimal digits, with nothing around them. Nothing on overflow.
std::optional<int64_t> parse_integer(std::string_view text);

// Only text that printing the number gives back: no plus, no leading zero, no "-0".
inline bool parse_canonical_integer(std::string_view text, int64_t& number) {
  const bool negative = !text.empty() && text[0] == '-';
  if (negative) text.remove_prefix(1);
  if (text.empty() || text.size() > 18 || (text[0] == '0' && (negative || text.size() > 1))) return false;
  int64_t magnitude = 0;
  for (const char c : text) {
    if (!is_digit(c)) return false;
    magnitude = magnitude * 10 + (c - '0');
  }
  number = negative ? -magnitude : magnitude;
  return true;
}

// A number's digits, without allocating.
class Decimal {
 public:
  Decimal() = default;
  explicit Decimal(int64_t number) { set(number); }
  std::string_view set(int64_t number);
  std::string_view view() const { return {digits_ + start_, sizeof digits_ - start_}; }
  operator std::string_view() const { return view(); }

 private:
  char digits_[23];
  uint8_t start_ = sizeof digits_;
};

// memmem, linear in the worst case. The caller charges.
size_t find_text(std::string_view haystack, std::string_view needle, size_t from = 0);

uint64_t hash_bytes(std::string_view bytes, uint64_t seed = 0);

}  // namespace fuelsh
