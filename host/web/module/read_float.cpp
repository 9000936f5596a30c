// Finds how much of the text from_chars would take, and has strtod convert that.
#include "runtime/base/read_float.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <string>

#include "runtime/base/text.h"

namespace fuelsh {
namespace {

class Numeral {
 public:
  explicit Numeral(std::string_view text) : rest_(text) {}
  const char* end() const { return rest_.data(); }

  bool take(std::string_view word) {
    if (!std::ranges::equal(rest_.substr(0, word.size()), word, {}, to_lower)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool take_name() {
    if (take("infinity") || take("inf")) return true;
    if (!take("nan")) return false;
    if (Numeral tag = *this; tag.take("(") && (tag.take_all(is_name_char), tag.take(")"))) *this = tag;
    return true;
  }

  bool take_digits(std::chars_format format) {
    const bool hex = format == std::chars_format::hex;
    const auto is_place = [&](char c) { return hex ? hex_value(c) >= 0 : is_digit(c); };
    size_t places = take_all(is_place);
    if (take(".")) places += take_all(is_place);
    if (Numeral exponent = *this; format != std::chars_format::fixed && exponent.take(hex ? "p" : "e")) {
      if (!exponent.take("-")) exponent.take("+");
      if (exponent.take_all(is_digit) > 0) *this = exponent;
    }
    return places > 0;
  }

 private:
  size_t take_all(auto fits) {
    const auto count = static_cast<size_t>(std::ranges::find_if_not(rest_, fits) - rest_.begin());
    rest_.remove_prefix(count);
    return count;
  }

  std::string_view rest_;
};

void convert(const char* text, float& number) { number = std::strtof(text, nullptr); }
void convert(const char* text, double& number) { number = std::strtod(text, nullptr); }
void convert(const char* text, long double& number) { number = std::strtold(text, nullptr); }

}  // namespace

template <class T>
std::from_chars_result read_float_by_strtod(const char* first, const char* last, T& number, std::chars_format format) {
  Numeral numeral({first, last});
  const bool negative = numeral.take("-");
  const char* start = numeral.end();
  const bool named = numeral.take_name();
  if (!named && !numeral.take_digits(format)) return {first, std::errc::invalid_argument};
  T magnitude = 0;
  errno = 0;
  convert(std::string(!named && format == std::chars_format::hex ? "0x" : "").append(start, numeral.end()).c_str(),
          magnitude);
  if (errno == ERANGE && (magnitude == 0 || std::isinf(magnitude)))
    return {numeral.end(), std::errc::result_out_of_range};
  number = negative ? -magnitude : magnitude;
  return {numeral.end(), std::errc()};
}

template std::from_chars_result read_float_by_strtod(const char*, const char*, float&, std::chars_format);
template std::from_chars_result read_float_by_strtod(const char*, const char*, double&, std::chars_format);
template std::from_chars_result read_float_by_strtod(const char*, const char*, long double&, std::chars_format);

}  // namespace fuelsh
