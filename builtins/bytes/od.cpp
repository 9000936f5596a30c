#include <algorithm>
#include <charconv>
#include <cmath>

#include "builtins/bytes/byte_source.h"
#include "builtins/support/wording.h"
#include "runtime/base/read_float.h"

namespace fuelsh {
namespace {

struct Column {
  char kind = 'o';  // a c d f o u x
  size_t size = 2;
  bool with_text = false;

  size_t width() const {
    constexpr size_t kUnsigned[] = {3, 5, 10, 20};
    const auto rank = static_cast<size_t>(std::countr_zero(size));
    switch (kind) {
      case 'd': return size == 8 ? 20 : kUnsigned[rank] + 1;
      case 'u': return kUnsigned[rank];
      case 'o': return (size * 8 + 2) / 3;
      case 'x': return size * 2;
      case 'f': return size == 4 ? 15 : 24;
      default: return 3;
    }
  }
};

struct OdOptions {
  Vector<Column> columns;
  OptionValue radix;
  OptionValue skip;
  OptionValue limit;
  OptionValue width;
  OptionValue strings;
  OptionValue endian;
  bool duplicates = false;
};

size_t take_size(std::string_view& text, char kind) {
  if (kind == 'a' || kind == 'c') return 1;
  const size_t letter = text.empty() ? kNowhere : std::string_view(kind == 'f' ? "  FDL" : "CSIL").find(text[0]);
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(letter != kNowhere ? 1 : digits.size());
  if (letter != kNowhere) return size_t{1} << letter;
  return digits.empty() ? (kind == 'f' ? 8 : 4) : static_cast<size_t>(parse_integer(digits).value_or(0));
}

bool add_types(OdOptions& options, Process& process, std::string_view types) {
  for (std::string_view rest = types; !rest.empty();) {
    charge(price::kItem);
    Column column{.kind = rest[0]};
    rest.remove_prefix(1);
    if (!contains("acdfoux", column.kind))
      return process.fail("invalid character '{}' in type string {}", column.kind, in_locale_quotes(process, types)) ==
             0;
    column.size = take_size(rest, column.kind);
    if (column.kind == 'f' && column.size == 16) return process.lack("long double") == 0;
    if (!std::has_single_bit(column.size) || column.size > 8 || (column.kind == 'f' && column.size < 4))
      return process.fail("invalid type string {}", in_locale_quotes(process, types)) == 0;
    column.with_text = rest.starts_with('z');
    if (column.with_text) rest.remove_prefix(1);
    options.columns.push_back(column);
  }
  return true;
}

template <char Kind, size_t Size>
bool add(OdOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.columns.push_back({Kind, Size});
  return true;
}

constexpr Option<OdOptions> kOdOptions[] = {
    {'A', "address-radix", &OdOptions::radix, "RADIX", "write offsets in d, o or x, or n for none"},
    {0, "endian", &OdOptions::endian, "ORDER", "read numbers as big or little endian"},
    {'j', "skip-bytes", &OdOptions::skip, "BYTES", "start this far in"},
    {'N', "read-bytes", &OdOptions::limit, "BYTES", "read no more than this"},
    {'S', "", &OdOptions::strings, "BYTES", "show only the C strings that are at least this long"},
    {0, "strings", &OdOptions::strings, "[BYTES]", "the same; 3 by default"},
    {'t', "format", add_types, "TYPE", "a, c, or one of d f o u x with a size; z adds the text"},
    {'v', "output-duplicates", &OdOptions::duplicates, "do not fold repeated lines into *"},
    {'w', "width", &OdOptions::width, "[BYTES]", "this many bytes to a line; 32 by default"},
    {0, "traditional", kLacking},
    {'a', "", add<'a', 1>, "-t a"},
    {'b', "", add<'o', 1>, "-t o1"},
    {'B', "", add<'o', 2>, "-t o2"},
    {'c', "", add<'c', 1>, "-t c"},
    {'d', "", add<'u', 2>, "-t u2"},
    {'D', "", add<'u', 4>, "-t u4"},
    {'e', "", add<'f', 8>, "-t f8"},
    {'f', "", add<'f', 4>, "-t f4"},
    {'F', "", add<'f', 8>, "-t f8"},
    {'h', "", add<'x', 2>, "-t x2"},
    {'H', "", add<'x', 4>, "-t x4"},
    {'i', "", add<'d', 4>, "-t d4"},
    {'I', "", add<'d', 8>, "-t d8"},
    {'l', "", add<'d', 8>, "-t d8"},
    {'L', "", add<'d', 8>, "-t d8"},
    {'o', "", add<'o', 2>, "-t o2"},
    {'O', "", add<'o', 4>, "-t o4"},
    {'s', "", add<'d', 2>, "-t d2"},
    {'x', "", add<'x', 2>, "-t x2"},
    {'X', "", add<'x', 4>, "-t x4"},
};

// The fewest digits, in the style of %g, that read back as the same number.
template <class Float>
char* write_float(char* first, char* last, Float number) {
  for (int precision = std::isnormal(number) ? std::numeric_limits<Float>::digits10 : 1;; ++precision) {
    charge(10 * price::kItem);
    char* end = std::to_chars(first, last, number, std::chars_format::general, precision).ptr;
    Float again = 0;
    read_float(first, end, again);
    if (again == number || precision == std::numeric_limits<Float>::max_digits10) return end;
  }
}

class Dumper {
 public:
  Dumper(Writer& out, const OdOptions& options, char radix, size_t line_size)
      : out_(out),
        options_(options),
        radix_(radix),
        line_size_(line_size),
        big_endian_(options.endian && options.endian->starts_with('b')) {
    for (const Column& column : options.columns) line_width_ = std::max(line_width_, natural_width(column));
  }

  void dump(ByteSource& source) {
    String previous;
    bool folding = false;
    for (std::string_view bytes; !(bytes = source.take(line_size_)).empty() && !failed(out_.error());) {
      charge(price::kItem);
      if (!options_.duplicates && bytes == previous) {
        if (!std::exchange(folding, true)) out_.write("*\n");
        continue;
      }
      folding = false;
      previous = bytes;
      address(source.offset() - bytes.size());
      for (const Column& column : options_.columns) {
        if (&column != options_.columns.data()) out_.fill(address_width(), ' ');
        line(column, bytes);
      }
    }
    address(source.offset());
    if (radix_ != 'n') out_.put('\n');
  }

  void dump_strings(ByteSource& source, uint64_t shortest) {
    String text;
    for (std::string_view byte; !(byte = source.take(1)).empty();) {
      charge(2 * price::kStep);
      if (is_printable_byte(byte[0])) {
        text += byte;
        continue;
      }
      if (byte[0] == '\0' && text.size() >= shortest) {
        address(source.offset() - text.size() - 1);
        out_.print("{}{}\n", radix_ == 'n' ? "" : " ", text);
      }
      text.clear();
    }
  }

 private:
  size_t natural_width(const Column& column) const { return (column.width() + 1) * (line_size_ / column.size); }
  size_t address_width() const { return radix_ == 'n' ? 0 : radix_ == 'x' ? 6 : 7; }

  void address(uint64_t offset) {
    if (radix_ != 'n') out_.write(digits(offset, radix_, address_width()));
  }

  std::string_view digits(uint64_t number, char kind, size_t least) {
    char* start = std::end(scratch_);
    const unsigned shift = kind == 'x' ? 4 : 3;
    while (number != 0 || start > std::end(scratch_) - least) {
      *--start = "0123456789abcdef"[kind == 'd' ? number % 10 : number & ((1U << shift) - 1)];
      number = kind == 'd' ? number / 10 : number >> shift;
    }
    return {start, std::end(scratch_)};
  }

  std::string_view character(unsigned char byte, std::string_view name) {
    if (!name.empty()) return name;
    if (!is_printable_byte(byte)) return digits(byte, 'o', 3);
    scratch_[0] = static_cast<char>(byte);
    return {scratch_, 1};
  }

  std::string_view field(const Column& column, std::string_view bytes) {
    uint64_t bits = little_endian(bytes);
    if (big_endian_) bits = __builtin_bswap64(bits) >> (64 - 8 * column.size);
    const auto byte = static_cast<unsigned char>(bits);
    switch (column.kind) {
      case 'a': return character(byte & 0x7F, control_name(byte & 0x7F));
      case 'c': return character(byte, c_escape(byte));
      case 'd': return {scratch_, std::to_chars(scratch_, std::end(scratch_), sign_extended(bits, column.size)).ptr};
      case 'u': return digits(bits, 'd', 1);
      case 'f':
        if (column.size == 8) return {scratch_, write_float(scratch_, std::end(scratch_), std::bit_cast<double>(bits))};
        return {scratch_, write_float(scratch_, std::end(scratch_), std::bit_cast<float>(static_cast<uint32_t>(bits)))};
      default: return digits(bits, column.kind, column.width());
    }
  }

  // Spare room is spread over the fields, so that the lines of different types align.
  void line(const Column& column, std::string_view bytes) {
    const size_t fields = line_size_ / column.size;
    const size_t width = column.width() + 1;
    const size_t spare = line_width_ - natural_width(column);
    size_t left = fields;
    for (size_t at = 0; at < bytes.size(); at += column.size, --left) {
      charge(price::kItem + static_cast<int64_t>(column.size));
      const std::string_view text = field(column, bytes.substr(at, column.size));
      const size_t room = spare == 0 ? width : width + spare * left / fields - spare * (left - 1) / fields;
      char* start = out_.reserve(room);
      out_.commit(std::copy(text.begin(), text.end(), std::fill_n(start, room - text.size(), ' ')));
    }
    if (column.with_text) {
      const size_t blank = (line_size_ - bytes.size()) / column.size;
      out_.fill(blank * width + spare * blank / fields, ' ');
      out_.write("  >");
      for (const char c : bytes) out_.put(is_printable_byte(c) ? c : '.');
      out_.put('<');
    }
    out_.put('\n');
  }

  Writer& out_;
  const OdOptions& options_;
  char radix_;
  size_t line_size_;
  bool big_endian_;
  size_t line_width_ = 0;
  char scratch_[32] = {};
};

// The old form of -j: a last operand such as +20, which is octal, or +20. in decimal.
std::optional<uint64_t> old_style_offset(const OdOptions& options, Operands paths) {
  if (options.radix || options.skip || options.limit || options.width || options.duplicates || paths.empty() ||
      paths.size() > 2)
    return std::nullopt;
  std::string_view text = paths.back();
  if (text.starts_with('+')) text.remove_prefix(1);
  else if (paths.size() == 1) return std::nullopt;
  if (text.empty() || !is_digit(text[0])) return std::nullopt;
  if (text.ends_with('.')) return parse_byte_count(text.substr(0, text.size() - 1));
  return parse_byte_count(String(text.starts_with('0') ? "" : "0").append(text));
}

Status run_od(Process& process, OdOptions& options, Operands paths) {
  constexpr uint64_t kWidest = 1 << 28;
  const auto count = [&](OptionValue text, char letter, uint64_t absent, uint64_t bare) {
    if (!text || text->data() == nullptr) return text ? bare : absent;
    const std::optional<uint64_t> number = parse_byte_count(*text);
    if (!number || (letter == 'w' && *number > kWidest)) process.fail("invalid -{} argument '{}'", letter, *text);
    return number.value_or(0);
  };
  const std::optional<uint64_t> offset = old_style_offset(options, paths);
  if (offset) paths = paths.first(paths.size() - 1);
  const uint64_t skip = count(options.skip, 'j', offset.value_or(0), 0);
  const uint64_t limit = count(options.limit, 'N', UINT64_MAX, 0);
  const uint64_t shortest = count(options.strings, 'S', 0, 3);
  size_t line_size = count(options.width, 'w', 16, 32);
  const std::string_view radix = options.radix.value_or("o").substr(0, 1);
  if (radix.empty() || !contains("doxn", radix[0]))
    process.fail("invalid output address radix '{}'; it must be one character from [doxn]", radix);
  if (const std::string_view order = options.endian.value_or("little"); order != "little" && order != "big")
    process.fail("invalid argument ‘{}’ for ‘--endian’", order);
  if (options.strings && !options.columns.empty()) process.fail("no type may be specified when dumping strings");
  if (process.status() != 0) return process.status();

  if (options.columns.empty()) options.columns.emplace_back();
  size_t unit = 1;
  for (const Column& column : options.columns) unit = std::max(unit, column.size);
  if (line_size == 0 || line_size % unit != 0) {
    process.warn("warning: invalid width {}; using {} instead", line_size, unit);
    line_size = unit;
  }
  ByteSource source(process, paths);
  if (!source.opened_any()) return process.status();
  if (!source.skip(skip)) return process.fail("cannot skip past end of combined input");
  source.limit_to(limit);
  Dumper dumper(process.out(), options, radix[0], line_size);
  if (options.strings) dumper.dump_strings(source, shortest);
  else dumper.dump(source);
  return process.status();
}

}  // namespace

extern constexpr Utility kOd = utility<run_od, kOdOptions>("od", "[FILE]...", "dump files in octal or other forms");

}  // namespace fuelsh
