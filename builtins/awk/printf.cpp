#include "builtins/awk/printf.h"

#include <algorithm>
#include <cmath>

#include "builtins/awk/number.h"
#include "runtime/base/format.h"
#include "runtime/base/unicode.h"

namespace fuelsh::awk {
namespace {

constexpr std::string_view kDefaultFormat = "%.6g";
constexpr size_t kBytesInDirectivePrice = 32;

std::string_view name_of_special(double number) {
  if (std::isnan(number)) return std::signbit(number) ? "-nan" : "+nan";
  return number < 0 ? "-inf" : "+inf";
}

class Formatter {
 public:
  Formatter(TextBuilder& out, CellList arguments, const Cell& convfmt, bool utf8, Dialect dialect)
      : out_(out), arguments_(arguments), convfmt_(convfmt), utf8_(utf8), dialect_(dialect) {}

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

  void run(size_t format_size, std::span<const Formats::Piece> pieces) {
    charge_bytes(format_size, price::kByteLoop);
    for (const auto& [before, directive] : pieces) {
      out_.append(before);
      if (directive.letter == 0) return;
      charge(2 * price::kItem);
      spec_ = directive;
      put(0);
    }
  }

 private:
  friend Directive;  // which writes and fills

  [[gnu::always_inline]] void write(std::string_view text) {
    if (text.size() > kBytesInDirectivePrice) charge_bytes(text.size(), price::kScan);
    out_.append(text);
  }
  [[gnu::always_inline]] void fill(size_t count, char c) {
    if (count > kBytesInDirectivePrice) charge_bytes(count, price::kScan);
    out_.append(count, c);
  }

  bool take(char c) {
    if (rest_.empty() || rest_[0] != c) return false;
    rest_.remove_prefix(1);
    return true;
  }
  // The N of N$, or 0.
  size_t take_position() {
    const std::string_view before = rest_;
    const int position = take_whole_number(rest_);
    if (rest_.size() == before.size() || !take('$')) {
      rest_ = before;
      return 0;
    }
    if (dialect_ != Dialect::Gawk) fatal("`$' is not permitted in awk formats");
    if (position == 0) fatal("argument index with `$' must be > 0");
    return static_cast<size_t>(position);
  }
  const Cell& argument(size_t position) {
    const size_t index = position != 0 ? position - 1 : next_++;
    numbered_ |= position != 0;
    if (numbered_ && next_ > 0) fatal("must use `count$' on all formats or none");
    if (index >= arguments_.size()) fatal("not enough arguments to satisfy format string");
    return arguments_[index];
  }

  // False when it is no conversion, and so stands for itself.
  bool convert() {
    charge(2 * price::kItem);
    const size_t position = take_position();
    spec_ = Directive::take(rest_, [&] { return to_integer(argument(take_position()).number()); });
    const std::string_view sized = rest_;
    skip_size_letters(rest_);
    if (dialect_ == Dialect::Posix && rest_.size() != sized.size())
      fatal(formatted("`{}' is not permitted in POSIX awk formats", sized[0]));
    if (rest_.empty()) return false;
    spec_.letter = rest_[0];
    rest_.remove_prefix(1);
    return put(position);
  }

  [[gnu::always_inline]] bool put(size_t position) {
    switch (spec_.letter) {
      case '%': out_.put('%'); break;
      case 's': put_text(TextOf(argument(position), convfmt_).cell()); break;
      case 'c': put_character(argument(position)); break;
      case 'd':
      case 'i': put_signed(argument(position).number()); break;
      case 'u':
      case 'o':
      case 'x':
      case 'X': put_unsigned(argument(position).number()); break;
      default:
        if (!contains("efga", to_lower(spec_.letter))) return false;
        put_float(argument(position).number());
    }
    return true;
  }

  void put_text(const Cell& cell) {
    if (spec_.width == 0 && spec_.precision < 0 && cell.is_short()) return out_.append(cell);
    std::string_view text = cell.view();
    const bool wide = utf8_ && (spec_.width > 0 || spec_.precision >= 0) && !cell.is_ascii();
    if (wide) charge_bytes(text.size(), price::kByteLoop);
    const auto most = static_cast<size_t>(spec_.precision);
    if (spec_.precision >= 0) text = text.substr(0, wide ? skip_characters(text, most) : most);
    spec_.write_padded(*this, text, wide ? count_characters(text) : text.size());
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
    spec_.write_padded(*this, text, 1);
  }

  void put_signed(double number) {
    if (std::fabs(number) < kIntegerLimit) return spec_.write_signed(*this, static_cast<int64_t>(number));
    if (!std::isfinite(number)) {
      spec_.letter = 'g';
      return put_float(number);
    }
    spec_.write_whole_digits(*this, spec_.sign_for(number < 0), FloatDigits(std::fabs(number), 'f', 0).view());
  }

  void put_unsigned(double number) {
    if (!(number >= -kIntegerLimit && number < 2 * kIntegerLimit)) {
      spec_.letter = 'g';
      return put_float(number);
    }
    const uint64_t value =
        number < 0 ? static_cast<uint64_t>(static_cast<int64_t>(number)) : static_cast<uint64_t>(number);
    // Unlike C, gawk has a digit for %#.0x of zero, and counts the 0 of %#o on top of the precision.
    const bool one_more = value == 0 ? spec_.precision == 0 : spec_.letter == 'o' && spec_.precision >= 0;
    if (spec_.alternate && one_more && spec_.precision < INT32_MAX) ++spec_.precision;
    spec_.write_integer(*this, value);
  }

  void put_float(double number) {
    if (std::isfinite(number) || dialect_ == Dialect::Posix) return spec_.write_float(*this, number);
    // gawk gives these no width.
    write(convert_case(name_of_special(number), is_upper(spec_.letter), false).view());
  }

  TextBuilder& out_;
  CellList arguments_;
  const Cell& convfmt_;
  bool utf8_;
  Dialect dialect_;
  bool numbered_ = false;  // an argument has been chosen by N$
  std::string_view rest_;
  size_t next_ = 0;
  Directive spec_;
};

// None if a directive has a star, an argument's number, a size or no known letter.
Vector<Formats::Piece> take_apart(std::string_view format) {
  Vector<Formats::Piece> pieces;
  for (;;) {
    const size_t percent = format.find('%');
    Formats::Piece& piece = pieces.emplace_back(format.substr(0, percent), Directive());
    if (percent == kNowhere) return pieces;
    format.remove_prefix(percent + 1);
    piece.directive = Directive::take(format);
    if (format.empty() || !contains("%scdiuoxXefgaEFGA", format[0])) return {};
    piece.directive.letter = format[0];
    format.remove_prefix(1);
  }
}

}  // namespace

void TextBuilder::grow(size_t count) {
  const size_t size = std::max({size_ + count + 1, size_ + size_ / 2, size_t{120}});
  if (size > current_meter->memory_room()) trap(TrapKind::Memory);
  charge(price::kAllocation + current_meter->fuel_for(size, price::kScan));
  bytes_.reserve(size);
  bytes_.resize(size);
}

void append_formatted(TextBuilder& out, std::string_view format, CellList arguments, const Cell& convfmt, bool utf8,
                      Dialect dialect) {
  Formatter(out, arguments, convfmt, utf8, dialect).run(format);
}

void Formats::append(TextBuilder& out, const Cell& format, CellList arguments, const Cell& convfmt, bool utf8,
                     Dialect dialect) {
  Formatter formatter(out, arguments, convfmt, utf8, dialect);
  const auto known = std::ranges::find_if(known_, [&](const Known& each) { return each.format.identical(format); });
  if (known != known_.end()) {
    if (!std::exchange(known->repeated, true)) known->pieces = take_apart(known->format.view());
    if (!known->pieces.empty()) return formatter.run(format.view().size(), known->pieces);
  } else if (!format.is_borrowed() && !format.is_part() && format.view().size() <= Cell::kLongText) {
    known_[oldest_++ % known_.size()] = {format};
  }
  formatter.run(format.view());
}

Cell format_number(double number, std::string_view format) {
  if (!std::isfinite(number)) return Cell(name_of_special(number));
  const bool whole = std::fabs(number) >= kIntegerLimit;
  if (whole || format == kDefaultFormat) {
    const FloatDigits digits(std::fabs(number), whole ? 'f' : 'g', whole ? 0 : -1);
    if (number >= 0) return Cell(digits.view());
    return Cell(std::string_view("-" + String(digits.view())));
  }
  TextBuilder text;
  Cell argument(number);
  const Slot first = 0;
  append_formatted(text, format, CellList(&argument, {&first, 1}), Cell(kDefaultFormat), false);
  return Cell(text.view());
}

}  // namespace fuelsh::awk
