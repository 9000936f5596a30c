#include <algorithm>

#include "builtins/bytes/byte_source.h"

namespace fuelsh {
namespace {

enum class Style : uint8_t { Normal, Bits, LittleEndian, Plain, Include };

struct XxdOptions {
  Style style = Style::Normal;
  bool autoskip = false;
  bool capitalize = false;
  bool decimal = false;
  bool revert = false;
  bool upper = false;
  OptionValue name;
  std::optional<int64_t> columns;
  std::optional<int64_t> group;
  std::optional<int64_t> length;
  std::optional<int64_t> offset;
  std::optional<int64_t> seek;
};

template <auto Member>
bool set_number(XxdOptions& options, Process& process, std::string_view text) {
  const std::optional<uint64_t> size = parse_byte_count(text.substr(text.starts_with('-') ? 1 : 0));
  if (!size || *size > INT64_MAX / 2) return process.fail("invalid number: {}", text) == 0;
  options.*Member = text.starts_with('-') ? -static_cast<int64_t>(*size) : static_cast<int64_t>(*size);
  return true;
}

constexpr Option<XxdOptions> kXxdOptions[] = {
    {'a', "autoskip", &XxdOptions::autoskip, "fold lines of zeros into *"},
    {'b', "bits", set_to<&XxdOptions::style, Style::Bits>, "binary digits"},
    {'c', "cols", set_number<&XxdOptions::columns>, "N", "this many bytes to a line"},
    {'C', "capitalize", &XxdOptions::capitalize, "with -i: the names in capitals"},
    {'d', "", &XxdOptions::decimal, "offsets in decimal"},
    {'e', "", set_to<&XxdOptions::style, Style::LittleEndian>, "groups as little-endian numbers"},
    {'E', "EBCDIC", kLacking},
    {'g', "groupsize", set_number<&XxdOptions::group>, "N", "this many bytes to a group"},
    {'i', "include", set_to<&XxdOptions::style, Style::Include>, "an array in C"},
    {'l', "length", set_number<&XxdOptions::length>, "N", "stop after N bytes"},
    {'n', "name", &XxdOptions::name, "NAME", "with -i: the array's name"},
    {'o', "offset", set_number<&XxdOptions::offset>, "N", "add N to the offsets shown"},
    {'p', "plain", set_to<&XxdOptions::style, Style::Plain>, "digits alone"},
    {'r', "revert", &XxdOptions::revert, "turn a dump back into bytes"},
    {'s', "seek", set_number<&XxdOptions::seek>, "N", "start at byte N, or from the end if negative"},
    {'u', "", &XxdOptions::upper, "digits in capitals"},
};

class HexWriter {
 public:
  HexWriter(Writer& out, const XxdOptions& options, size_t columns)
      : out_(out),
        options_(options),
        digits_(options.upper ? "0123456789ABCDEF" : "0123456789abcdef"),
        columns_(columns) {
    const int64_t usual = options.style == Style::Bits ? 1 : options.style == Style::LittleEndian ? 4 : 2;
    group_ = static_cast<size_t>(options.group >= 0 ? options.group.value_or(0) : usual);
    if (group_ == 0 || group_ > columns) group_ = columns;
  }

  void plain(ByteSource& source) {
    for (std::string_view bytes; !(bytes = next(source, columns_ > 0 ? columns_ : 256)).empty();) {
      char* at = out_.reserve(2 * bytes.size());
      for (const char byte : bytes) at = hex(at, byte);
      out_.commit(at);
      if (columns_ > 0) out_.put('\n');
    }
    if (columns_ == 0) out_.put('\n');
  }

  void include(ByteSource& source, OptionValue name) {
    String variable(name && !name->empty() && is_digit(name->front()) ? "__" : "");
    for (const char c : name.value_or("")) variable += !is_alnum(c) ? '_' : options_.capitalize ? to_upper(c) : c;
    if (name) out_.print("unsigned char {}[] = {{\n", variable);
    size_t count = 0;
    for (std::string_view byte; !(byte = next(source, 1)).empty(); ++count) {
      out_.write(count % columns_ != 0 ? ", " : count == 0 ? "  " : ",\n  ");
      out_.write(options_.upper ? "0X" : "0x");
      out_.commit(hex(out_.reserve(2), byte[0]));
    }
    if (count > 0) out_.put('\n');
    if (name) out_.print("}};\nunsigned int {}_{} = {};\n", variable, options_.capitalize ? "LEN" : "len", count);
  }

  void table(ByteSource& source) {
    const String zeros(columns_, '\0');
    uint64_t zero_lines = 0;
    // A run of zero lines keeps its first; a star stands for two or more of the rest.
    const auto end_run = [&](uint64_t end) {
      if (zero_lines == 2) line(end - columns_, zeros);
      if (std::exchange(zero_lines, 0) > 2) out_.write("*\n");
    };
    for (std::string_view bytes; !(bytes = next(source, columns_)).empty();) {
      const uint64_t start = source.offset() - bytes.size();
      if (!options_.autoskip || bytes != zeros) end_run(start);
      else if (++zero_lines > 1) continue;
      line(start, bytes);
    }
    if (zero_lines < 2) return;
    if (zero_lines > 2) --zero_lines;
    else zero_lines = 0;
    end_run(source.offset() - columns_);
    line(source.offset() - columns_, zeros);
  }

 private:
  std::string_view next(ByteSource& source, size_t count) {
    const std::string_view bytes = failed(out_.error()) ? "" : source.take(count);
    charge(price::kItem + static_cast<int64_t>(bytes.size()));
    return bytes;
  }

  char* hex(char* at, char byte) const {
    at[0] = digits_[byte >> 4 & 15];
    at[1] = digits_[byte & 15];
    return at + 2;
  }

  void line(uint64_t offset, std::string_view bytes) {
    const size_t per_byte = options_.style == Style::Bits ? 8 : 2;
    charge(5 * price::kItem + static_cast<int64_t>(bytes.size() * per_byte / 2));
    offset += static_cast<uint64_t>(options_.offset.value_or(0));
    if (options_.decimal) out_.print("{:08}: ", offset);
    else out_.print("{:08x}: ", offset);
    const bool reversed = options_.style == Style::LittleEndian;
    const size_t groups = (columns_ + group_ - 1) / group_;
    const size_t width = (reversed ? groups * group_ : columns_) * per_byte + groups + 1;
    char* start = out_.reserve(width + bytes.size() + 1);
    std::fill_n(start, width, ' ');
    for (size_t index = 0; index < bytes.size(); ++index) {
      const char byte = bytes[index];
      char* at = start + (reversed ? index ^ (group_ - 1) : index) * per_byte + index / group_;
      if (per_byte == 2) hex(at, byte);
      for (size_t bit = 0; per_byte == 8 && bit < 8; ++bit) at[bit] = digits_[byte >> (7 - bit) & 1];
      start[width + index] = is_printable_byte(byte) ? byte : '.';
    }
    start[width + bytes.size()] = '\n';
    out_.commit(start + width + bytes.size() + 1);
  }

  Writer& out_;
  const XxdOptions& options_;
  std::string_view digits_;
  size_t columns_;
  size_t group_;
};

class HexReader {
 public:
  HexReader(Writer& out, const XxdOptions& options, size_t columns)
      : out_(out),
        plain_(options.style == Style::Plain),
        columns_(plain_ ? SIZE_MAX : columns),
        base_(static_cast<uint64_t>(options.seek.value_or(0))) {}

  // False if the dump goes back, and the output cannot.
  bool read(Reader& input) {
    if (plain_ && !move_to(base_)) return false;
    for (std::string_view line; input.line(line);) {
      charge_bytes(line.size(), price::kHeavy);
      while (!line.empty() && hex_value(line[0]) < 0) line.remove_prefix(1);
      if (!plain_ && !line.empty() && !move_to(base_ + take_offset(line))) return false;
      write_bytes(line);
    }
    return true;
  }

 private:
  uint64_t take_offset(std::string_view& line) {
    uint64_t offset = 0;
    for (; !line.empty() && hex_value(line[0]) >= 0; line.remove_prefix(1))
      offset = offset << 4 | static_cast<uint64_t>(hex_value(line[0]));
    high_digit_ = -1;
    return offset;
  }

  bool move_to(uint64_t offset) {
    if (offset == position_) return true;
    out_.flush();
    if (offset > INT64_MAX || out_.stream() == nullptr) return false;
    if (offset > position_ && !out_.stream()->stat().is_regular()) out_.fill(offset - position_, '\0');
    else if (!out_.stream()->seek(static_cast<int64_t>(offset - position_), Whence::Current)) return false;
    position_ = offset;
    return true;
  }

  // Two characters in a row that are no digits end the bytes, which is how the text column is passed over.
  void write_bytes(std::string_view line) {
    size_t count = 0;
    int others = plain_ ? 0 : -1;
    for (const char c : line) {
      if (plain_ && is_space(c)) continue;
      const int digit = hex_value(c);
      others = digit < 0 ? others + 1 : 0;
      if (others == 2 || count == columns_) break;
      if (digit >= 0 && high_digit_ >= 0) {
        out_.put(static_cast<char>(std::exchange(high_digit_, -1) << 4 | digit));
        ++count;
      } else {
        high_digit_ = digit;
      }
    }
    position_ += count;
  }

  Writer& out_;
  bool plain_;
  size_t columns_;
  uint64_t base_;
  uint64_t position_ = 0;
  int high_digit_ = -1;
};

Status dump(Process& process, const XxdOptions& options, size_t columns, std::string_view path, Writer& out) {
  constexpr Status kCannotSeek = 4;
  int64_t start = options.seek.value_or(0);
  if (start < 0) {
    const Result<Reader> input = process.open_reader(path);
    if (input && input->stream() != nullptr) start += static_cast<int64_t>(input->stream()->stat().size);
  }
  ByteSource source(process, {&path, 1});
  if (!source.opened_any()) return process.status();
  if (start < 0) {
    process.warn("Sorry, cannot seek.");
    return kCannotSeek;
  }
  source.skip(static_cast<uint64_t>(start));
  source.limit_to(static_cast<uint64_t>(options.length.value_or(-1)));
  HexWriter writer(out, options, columns);
  if (options.style == Style::Plain) writer.plain(source);
  else if (options.style == Style::Include) writer.include(source, options.name || path == "-" ? options.name : path);
  else writer.table(source);
  return process.status();
}

Status convert(Process& process, const XxdOptions& options, Operands paths) {
  constexpr int64_t kUsualColumns[] = {16, 6, 16, 30, 12};
  const bool is_table = options.style < Style::Plain;
  int64_t columns = options.columns.value_or(0);
  if (columns == 0 && !(options.columns && options.style == Style::Plain))
    columns = kUsualColumns[static_cast<int>(options.style)];
  if (paths.size() > 2) return usage_error(process, formatted("extra operand {}", paths[2]));
  if (columns < 0 || (is_table && columns > 256)) return process.fail("invalid number of columns (max. 256).");
  if (options.style == Style::LittleEndian &&
      !std::has_single_bit(static_cast<uint64_t>(options.group > 0    ? std::min(options.group.value_or(0), columns)
                                                 : options.group == 0 ? columns
                                                                      : std::min<int64_t>(4, columns))))
    return process.fail("number of octets per group must be a power of 2 with -e.");
  if (options.revert && options.style != Style::Normal && options.style != Style::Plain)
    return process.fail("Sorry, cannot revert this type of hexdump");

  process.failure_status = 2;
  Result<Writer> file = Writer();
  const bool to_file = paths.size() == 2 && paths[1] != "-";
  // Reverting patches a file in place.
  if (to_file) file = process.open_writer(paths[1], {.write = true, .create = true, .truncate = !options.revert});
  if (!file) return process.report(paths[1], file.error());
  Writer& out = to_file ? *file : process.out();
  const std::string_view path = paths.empty() ? "-" : paths[0];
  Status status = 0;
  if (options.revert) {
    for_each_input(process, {&path, 1}, [&](Reader& input, std::string_view /*path*/) {
      if (!HexReader(out, options, static_cast<size_t>(columns)).read(input))
        process.fail("Sorry, cannot seek backwards.");
    });
    status = process.status();
  } else {
    status = dump(process, options, static_cast<size_t>(columns), path, out);
  }
  return failed(file->flush()) ? process.report(paths[1], file->error()) : status;
}

// xxd looks only at an option's first letter: -ps and -plain are -p, and -len is -l, though -l5 has its value.
Status run_xxd(const Utility& self, Process& process, Operands arguments) {
  Vector<std::string_view> words(arguments.begin(), arguments.end());
  for (size_t index = 0; index < words.size() && words[index] != "--"; ++index) {
    std::string_view& word = words[index];
    if (word == "-h" || word == "-v") word = word == "-h" ? "--help" : "--version";
    if (word.size() < 2 || word[0] != '-' || word[1] == '-') continue;
    const bool takes_value = contains("cglnos", word[1]);
    if (word == "-capitalize") word = "-C";
    else if (!takes_value || (word.size() > 2 && is_alpha(word[2]) && (word[1] != 'n' || word == "-name")))
      word = word.substr(0, 2);
    if (takes_value && word.size() == 2 && word != "-C") ++index;
  }
  return run_with_options<convert>(kXxdOptions, self, process, words);
}

}  // namespace

extern constexpr Utility kXxd{"xxd",   "[INPUT [OUTPUT]]",          "make a hexadecimal dump, or read one back",
                              run_xxd, option_table<kXxdOptions>(), {.compatible = "xxd 2022-01-14"}};

}  // namespace fuelsh
