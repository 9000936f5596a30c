// The % directives of printf and of every tool that borrows its notation: reading one, and laying out a value by it.
//
//     %-+ #0 12 .3 d      flags, width, precision, letter
//
// Tools differ in which letters they know, so each takes the letter itself. Output goes to a sink: a Writer, or
// anything else with write(text) and fill(count, byte).
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>

#include "builtins/support/float_digits.h"
#include "runtime/base/text.h"

namespace fuelsh {

// Consumes decimal digits. The count stops at the largest int, as C's does.
inline int take_whole_number(std::string_view& text) {
  int64_t count = 0;
  for (; !text.empty() && is_digit(text[0]); text.remove_prefix(1))
    count = std::min<int64_t>(count * 10 + (text[0] - '0'), INT32_MAX);
  return static_cast<int>(count);
}

// The l of %ld and its like, which mean nothing where every number has one size.
inline void skip_size_letters(std::string_view& format) {
  const auto is_size = [](char c) { return c == 'h' || c == 'j' || c == 'l' || c == 'L' || c == 't' || c == 'z'; };
  while (!format.empty() && is_size(format[0])) format.remove_prefix(1);
}

struct Directive {
  size_t width = 0;
  int precision = -1;  // negative if there is none
  char letter = 0;
  char sign = 0;  // + or a space, for numbers that are not negative
  bool left = false;
  bool zeros = false;
  bool alternate = false;
  bool bare_point = false;  // the precision has no digits

  // Consumes what lies between the % and the letter.
  static Directive take(std::string_view& format) { return take_with(format, take_whole_number); }
  // The same, where a * stands for the number that `star` gives. It is called once the * is consumed.
  template <class Star>
  static Directive take(std::string_view& format, const Star& star) {
    return take_with(format, [&](std::string_view& rest) {
      if (!rest.starts_with('*')) return take_whole_number(rest);
      rest.remove_prefix(1);
      return static_cast<int>(std::clamp<int64_t>(star(), -INT32_MAX, INT32_MAX));
    });
  }

  Directive with_letter(char other) const {
    Directive copy = *this;
    copy.letter = other;
    return copy;
  }
  std::string_view sign_for(bool negative) const { return negative ? "-" : std::string_view(&sign, sign != 0 ? 1 : 0); }

  // Text that takes up `columns`, padded with spaces.
  void write_padded(auto& sink, std::string_view text, size_t columns) const { lay_out(sink, {}, 0, text, columns); }
  void write_padded(auto& sink, std::string_view text) const { write_padded(sink, text, text.size()); }
  // %s, by bytes.
  void write_text(auto& sink, std::string_view text) const {
    write_padded(sink, precision < 0 ? text : text.substr(0, static_cast<size_t>(precision)));
  }
  // A number that is spelled already. The 0 flag pads it after its prefix.
  void write_digits(auto& sink, std::string_view prefix, std::string_view digits) const {
    lay_out(sink, prefix, zeros && !left ? beyond(width, prefix.size() + digits.size()) : 0, digits, digits.size());
  }
  // The same for a whole number, whose precision is its least number of digits.
  void write_whole_digits(auto& sink, std::string_view prefix, std::string_view digits) const {
    if (precision < 0) return write_digits(sink, prefix, digits);
    lay_out(sink, prefix, beyond(static_cast<size_t>(precision), digits.size()), digits, digits.size());
  }

  // d, i, u, o, x or X.
  void write_integer(auto& sink, uint64_t magnitude, bool negative = false) const {
    char room[24];
    const bool hex = to_lower(letter) == 'x';
    char* end = letter == 'o' ? std::to_chars(room, std::end(room), magnitude, 8).ptr
                : hex         ? std::to_chars(room, std::end(room), magnitude, 16).ptr
                              : std::to_chars(room, std::end(room), magnitude).ptr;
    if (letter == 'X') std::transform(room, end, room, to_upper);
    const std::string_view digits(room, precision == 0 && magnitude == 0 ? room : end);
    std::string_view prefix;
    if (letter == 'd' || letter == 'i') prefix = sign_for(negative);
    else if (alternate && hex && magnitude != 0) prefix = letter == 'x' ? "0x" : "0X";
    else if (alternate && letter == 'o' && precision <= std::ssize(digits) && !digits.starts_with('0')) prefix = "0";
    write_whole_digits(sink, prefix, digits);
  }
  void write_signed(auto& sink, int64_t number) const {
    write_integer(sink, number < 0 ? 0 - static_cast<uint64_t>(number) : static_cast<uint64_t>(number), number < 0);
  }

  // e, f, g, a or their capitals, for a double or a long double.
  void write_float(auto& sink, std::floating_point auto number) const {
    const FloatDigits digits(std::fabs(number), letter, precision, alternate);
    const std::string_view lead = sign_for(std::signbit(number));
    if (!std::isfinite(number)) return lay_out(sink, lead, 0, digits.view(), digits.view().size());
    if (to_lower(letter) != 'a') return write_digits(sink, lead, digits.view());
    write_digits(sink, String(lead) + (letter == 'a' ? "0x" : "0X"), digits.view());
  }

 private:
  static size_t beyond(size_t wanted, size_t used) { return wanted - std::min(wanted, used); }

  bool take_flag(char flag) {
    switch (flag) {
      case '-': left = true; break;
      case '0': zeros = true; break;
      case '#': alternate = true; break;
      case '+': sign = '+'; break;
      case ' ': sign = sign != 0 ? sign : ' '; break;
      case '\'': break;  // no locale here groups digits
      default: return false;
    }
    return true;
  }

  template <class Count>
  static Directive take_with(std::string_view& format, const Count& count) {
    Directive directive;
    while (!format.empty() && directive.take_flag(format[0])) format.remove_prefix(1);
    const int signed_width = count(format);
    directive.left |= signed_width < 0;
    directive.width = static_cast<size_t>(std::abs(signed_width));
    if (format.starts_with('.')) {
      format.remove_prefix(1);
      const size_t before = format.size();
      directive.precision = count(format);
      directive.bare_point = format.size() == before;
    }
    return directive;
  }

  void lay_out(auto& sink, std::string_view prefix, size_t zero_count, std::string_view body, size_t columns) const {
    const size_t padding = beyond(width, prefix.size() + zero_count + columns);
    if (padding > 0 && !left) sink.fill(padding, ' ');
    if (!prefix.empty()) sink.write(prefix);
    if (zero_count > 0) sink.fill(zero_count, '0');
    sink.write(body);
    if (padding > 0 && left) sink.fill(padding, ' ');
  }
};

// A sink that makes a String.
struct StringSink {
  void write(std::string_view part) {
    charge_bytes(part.size(), price::kCopy);
    text += part;
  }
  void fill(size_t count, char c) {
    charge_bytes(count, price::kCopy);
    text.append(count, c);
  }

  String text;
};

// A format with exactly one directive, as seq, numfmt and csplit take.
struct SingleFormat {
  // Gives a message if `format` has anything but one directive, with one of `letters`.
  String parse(std::string_view format, std::string_view letters);

  String before;
  Directive directive{.letter = 'g'};
  String after;
};

// A number alone, as `directive` has it.
String format_float(const Directive& directive, long double number);

}  // namespace fuelsh
