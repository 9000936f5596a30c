// Reading numbers out of text.
#pragma once

#include <cstdint>
#include <string_view>

namespace fuelsh::awk {

struct ParsedNumber {
  double value = 0;
  size_t length = 0;
  bool whole_text = false;  // there is a number, with only blanks around it
};

// The decimal number that `text` starts with, or 0.
ParsedNumber leading_number(std::string_view text);
// The same, but 0x1F and 017 are hexadecimal and octal, as in a program's source.
ParsedNumber leading_number_in_any_base(std::string_view text);

inline constexpr double kIntegerLimit = 0x1p63;

// Truncates, and stays well clear of overflow. NaN gives the lowest.
inline int64_t to_integer(double number) {
  constexpr double kLimit = kIntegerLimit / 4;
  return static_cast<int64_t>(number > -kLimit ? (number < kLimit ? number : kLimit) : -kLimit);
}

inline bool to_exact_integer(double number, int64_t& whole) {
  if (!(__builtin_fabs(number) < kIntegerLimit)) return false;
  whole = static_cast<int64_t>(number);
  return static_cast<double>(whole) == number;
}

}  // namespace fuelsh::awk
