#include "builtins/awk/printf.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "builtins/awk/number.h"
#include "runtime/base/unicode.h"

namespace fuelsh::awk {
namespace {

constexpr std::string_view kDefaultFormat = "%.6g";
constexpr int kDefaultPrecision = 6;
// The digits of the largest double, with a point and an exponent.
constexpr size_t kLongestWholePart = 320;

std::string_view name_of_special(double number) {
  if (std::isnan(number)) return std::signbit(number) ? "-nan" : "+nan";
  return number < 0 ? "-inf" : "+inf";
}

struct Conversion {
  bool left = false;
  bool zeros = false;
  bool alternate = false;
  char positive_sign = 0;
  char letter = 0;
  size_t width = 0;
  int64_t precision = -1;
};

// %.2f of an everyday number, by exact integer arithmetic. Null when the number is out of its range.
char* write_short_fixed(char* out, double magnitude, int precision) {
  constexpr uint64_t kScales[] = {1, 10, 100, 1000, 10'000, 100'000, 1'000'000};
  if (precision >= std::ssize(kScales) || magnitude >= 1e12 || magnitude < 1e-9) return nullptr;
  constexpr uint64_t kHiddenBit = uint64_t{1} << 52;
  const auto bits = std::bit_cast<uint64_t>(magnitude);
  const int shift = 1075 - static_cast<int>(bits >> 52);
  const Wide scaled = Wide{(bits & (kHiddenBit - 1)) | kHiddenBit} * kScales[precision];
  const Wide just_under_half = (Wide{1} << (shift - 1)) - 1;
  const auto rounded = static_cast<uint64_t>((scaled + just_under_half + ((scaled >> shift) & 1)) >> shift);
  out = std::to_chars(out, out + 20, rounded / kScales[precision]).ptr;
  if (precision == 0) return out;
  char* end = std::to_chars(out, out + 20, rounded % kScales[precision] + kScales[precision]).ptr;
  *out = '.';
  return end;
}

// `out` has room for the precision and kLongestWholePart.
char* write_float(char* out, double magnitude, char letter, int precision, bool alternate) {
  if (char* end = letter == 'f' && !alternate ? write_short_fixed(out, magnitude, precision) : nullptr) return end;
  charge(6 * price::kItem + precision + (letter == 'f' ? std::max(0, std::ilogb(magnitude + 1)) / 3 : 0));
  char* const limit = out + kLongestWholePart + std::max(precision, 0);
  const auto write = [&](std::chars_format style, int digits) {
    return (digits < 0 ? std::to_chars(out, limit, magnitude, style)
                       : std::to_chars(out, limit, magnitude, style, digits))
        .ptr;
  };
  char* end = nullptr;
  if (letter == 'g' && alternate) {
    const int digits = std::max(precision, 1) - 1;
    end = write(std::chars_format::scientific, digits);
    const auto exponent = static_cast<int>(*parse_integer({std::find(out, end, 'e') + 1, end}));
    if (exponent >= -4 && exponent <= digits) end = write(std::chars_format::fixed, digits - exponent);
  } else {
    using enum std::chars_format;
    end = write(letter == 'f' ? fixed : letter == 'e' ? scientific : letter == 'g' ? general : hex, precision);
  }
  if (!alternate || std::find(out, end, '.') != end) return end;
  *end = '.';
  std::rotate(std::find(out, end, letter == 'a' ? 'p' : 'e'), end, end + 1);
  return end + 1;
}

class Formatter {
 public:
  Formatter(TextBuilder& out, CellList arguments, const Cell& convfmt, bool utf8)
      : out_(out), arguments_(arguments), convfmt_(convfmt), utf8_(utf8) {}

  void run(std::string_view format) {
    charge_bytes(format.size(), price::kByteLoop);
    rest_ = format;
    while (!rest_.empty()) {
      const char* start = rest_.data();
      if (!take('%')) {
        out_.put(rest_[0]);
        rest_.remove_prefix(1);
      } else if (!convert()) {
        out_.append({start, rest_.data()});
      }
    }
  }

 private:
  bool take(char c) {
    if (rest_.empty() || rest_[0] != c) return false;
    rest_.remove_prefix(1);
    return true;
  }
  int64_t take_digits() {
    int64_t value = 0;
    for (; !rest_.empty() && is_digit(rest_[0]); rest_.remove_prefix(1)) {
      value = std::min<int64_t>(value * 10 + (rest_[0] - '0'), INT32_MAX);
    }
    return value;
  }
  // The N of N$, or 0.
  size_t take_position() {
    const std::string_view before = rest_;
    const int64_t position = take_digits();
    if (position > 0 && take('$')) return static_cast<size_t>(position);
    rest_ = before;
    return 0;
  }
  const Cell& argument(size_t position) {
    const size_t index = position != 0 ? position - 1 : next_++;
    if (index >= arguments_.size()) fatal("not enough arguments to satisfy format string");
    return arguments_[index];
  }
  int64_t take_count() { return take('*') ? to_integer(argument(take_position()).number()) : take_digits(); }

  // False when it is no conversion, and so stands for itself.
  bool convert() {
    charge(2 * price::kItem);
    const size_t position = take_position();
    spec_ = {};
    for (;;) {
      if (take('-')) spec_.left = true;
      else if (take('0')) spec_.zeros = true;
      else if (take('#')) spec_.alternate = true;
      else if (take('+')) spec_.positive_sign = '+';
      else if (take(' ')) spec_.positive_sign = spec_.positive_sign != 0 ? spec_.positive_sign : ' ';
      else if (!take('\'')) break;
    }
    const int64_t width = take_count();
    spec_.left |= width < 0;
    spec_.width = static_cast<size_t>(std::abs(width));
    if (take('.')) spec_.precision = std::clamp<int64_t>(take_count(), -1, INT32_MAX / 2);
    while (take('l') || take('h') || take('L') || take('j') || take('z') || take('t')) {
    }
    if (rest_.empty()) return false;
    spec_.letter = rest_[0];
    rest_.remove_prefix(1);
    switch (spec_.letter) {
      case '%': out_.put('%'); break;
      case 's': put_text(TextOf(argument(position), convfmt_).cell()); break;
      case 'c': put_character(argument(position)); break;
      case 'd':
      case 'i': put_signed(argument(position).number()); break;
      case 'u': put_unsigned(argument(position).number(), 10); break;
      case 'o': put_unsigned(argument(position).number(), 8); break;
      case 'x':
      case 'X': put_unsigned(argument(position).number(), 16); break;
      default:
        if (!contains("efga", to_lower(spec_.letter))) return false;
        put_float(argument(position).number());
    }
    return true;
  }

  void put_padded(std::string_view prefix, size_t zeros, std::string_view body, size_t body_width) {
    const size_t padding = spec_.width - std::min(spec_.width, prefix.size() + zeros + body_width);
    charge_bytes(padding + zeros + body.size(), price::kScan);
    if (!spec_.left) out_.append(padding, ' ');
    for (const char c : prefix) out_.put(c);
    out_.append(zeros, '0');
    out_.append(body);
    if (spec_.left) out_.append(padding, ' ');
  }

  void put_text(const Cell& cell) {
    std::string_view text = cell.view();
    const bool wide = utf8_ && (spec_.width > 0 || spec_.precision >= 0) && !cell.is_ascii();
    if (wide) charge_bytes(text.size(), price::kByteLoop);
    const auto most = static_cast<size_t>(spec_.precision);
    if (spec_.precision >= 0) text = text.substr(0, wide ? skip_characters(text, most) : most);
    put_padded({}, 0, text, wide ? count_characters(text) : text.size());
  }

  void put_character(const Cell& cell) {
    String text;
    if (double number = 0; cell.numeric(number)) {
      const int64_t code = to_integer(number);
      if (utf8_ && code >= 0 && code < kInvalidByte) append_utf8(text, static_cast<char32_t>(code));
      else text = static_cast<char>(code);
    } else if (cell.view().empty()) {
      text = '\0';
    } else {
      text = cell.view().substr(0, decode_character(cell.view(), utf8_).length);
    }
    put_padded({}, 0, text, 1);
  }

  std::string_view sign(bool negative) const {
    return negative ? "-" : std::string_view(&spec_.positive_sign, spec_.positive_sign != 0 ? 1 : 0);
  }
  void put_digits(std::string_view prefix, std::span<char> digits, int64_t least) {
    if (is_upper(spec_.letter)) std::transform(digits.begin(), digits.end(), digits.begin(), to_upper);
    if (least < 0) least = spec_.zeros && !spec_.left ? static_cast<int64_t>(spec_.width) - std::ssize(prefix) : 0;
    const auto zeros = static_cast<size_t>(std::max<int64_t>(least - std::ssize(digits), 0));
    put_padded(prefix, zeros, {digits.data(), digits.size()}, digits.size());
  }

  void put_signed(double number) {
    if (!std::isfinite(number)) return put_float(number);
    char digits[kLongestWholePart];
    const double magnitude = std::fabs(number);
    char* end = magnitude < kIntegerLimit ? std::to_chars(digits, std::end(digits), static_cast<int64_t>(magnitude)).ptr
                                          : write_float(digits, magnitude, 'f', 0, false);
    put_digits(sign(number <= -1), {digits, magnitude < 1 && spec_.precision == 0 ? digits : end}, spec_.precision);
  }

  void put_unsigned(double number, int base) {
    if (!(number >= -kIntegerLimit && number < 2 * kIntegerLimit)) {
      spec_.letter = 'g';
      return put_float(number);
    }
    const uint64_t value =
        number < 0 ? static_cast<uint64_t>(static_cast<int64_t>(number)) : static_cast<uint64_t>(number);
    char digits[24];
    char* end = std::to_chars(digits, std::end(digits), value, base).ptr;
    if (value == 0 && spec_.precision == 0 && !spec_.alternate) end = digits;
    const bool marked = spec_.alternate && value != 0 && base != 10;
    const std::string_view mark = base == 8 ? "0" : spec_.letter == 'X' ? "0X" : "0x";
    put_digits(marked ? mark : "", {digits, end}, spec_.precision);
  }

  void put_float(double number) {
    if (!std::isfinite(number)) {
      const Cell name = convert_case(name_of_special(number), is_upper(spec_.letter), false);
      return put_padded({}, 0, name.view(), name.view().size());
    }
    const char letter = to_lower(spec_.letter);
    const int precision = spec_.precision >= 0 || letter == 'a' ? static_cast<int>(spec_.precision) : kDefaultPrecision;
    char nearby[2 * kLongestWholePart];
    const size_t room = kLongestWholePart + static_cast<size_t>(precision + 2);
    Vector<char> larger(room > sizeof nearby ? room : 0);
    char* digits = larger.empty() ? nearby : larger.data();
    char* end = write_float(digits, std::fabs(number), letter, precision, spec_.alternate);
    if (letter != 'a') return put_digits(sign(std::signbit(number)), {digits, end}, -1);
    put_digits(String(sign(std::signbit(number))) + (spec_.letter == 'A' ? "0X" : "0x"), {digits, end}, -1);
  }

  TextBuilder& out_;
  CellList arguments_;
  const Cell& convfmt_;
  bool utf8_;
  std::string_view rest_;
  size_t next_ = 0;
  Conversion spec_;
};

}  // namespace

void TextBuilder::grow(size_t count) {
  const size_t size = std::max({size_ + count + 1, size_ + size_ / 2, size_t{120}});
  if (size > current_meter->memory_room()) trap(TrapKind::Memory);
  charge(price::kAllocation + current_meter->fuel_for(size, price::kScan));
  bytes_.reserve(size);
  bytes_.resize(size);
}

void append_formatted(TextBuilder& out, std::string_view format, CellList arguments, const Cell& convfmt, bool utf8) {
  Formatter(out, arguments, convfmt, utf8).run(format);
}

Cell format_number(double number, std::string_view format) {
  if (!std::isfinite(number)) return Cell(name_of_special(number));
  const bool whole = std::fabs(number) >= kIntegerLimit;
  if (whole || format == kDefaultFormat) {
    char text[kLongestWholePart + kDefaultPrecision + 1];
    text[0] = '-';
    const char* end = write_float(text + 1, std::fabs(number), whole ? 'f' : 'g', whole ? 0 : kDefaultPrecision, false);
    return Cell(std::string_view(number < 0 ? text : text + 1, end));
  }
  TextBuilder text;
  Cell argument(number);
  const Slot first = 0;
  append_formatted(text, format, CellList(&argument, {&first, 1}), Cell(kDefaultFormat), false);
  return Cell(text.view());
}

}  // namespace fuelsh::awk
