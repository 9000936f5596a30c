#include <algorithm>

#include "builtins/bytes/byte_source.h"
#include "builtins/bytes/dump_format.h"
#include "builtins/support/option_rows.h"

namespace fuelsh {
namespace {

struct HexdumpOptions {
  Vector<DumpFormat> formats;
  OptionValue length;
  OptionValue skip;
  bool duplicates = false;
};

bool add_format(HexdumpOptions& options, Process& process, std::string_view text) {
  std::optional<DumpFormat> format = parse_dump_format(process, text);
  if (format) options.formats.push_back(std::move(*format));
  return format.has_value();
}

bool add_format_file(HexdumpOptions& options, Process& process, std::string_view path) {
  for_each_input(process, {&path, 1}, [&](Reader& input, std::string_view /*path*/) {
    for (std::string_view line; input.line(line);) {
      if (!trim_space(line).starts_with('#')) add_format(options, process, line);
    }
  });
  return process.status() == 0;
}

template <char Letter>
bool add_layout(HexdumpOptions& options, Process& process, std::string_view /*argument*/) {
  constexpr std::string_view kLayouts[] = {R"(16/1 "%03o ")", R"(16/1 "%3_c ")",   R"(8/2 "  %05u ")",
                                           R"(8/2 " %06o ")", R"(8/2 "   %04x ")", R"(8/2 "%04x ")"};
  return add_format(options, process, R"("%07_Ax\n")") &&
         add_format(options, process,
                    formatted(R"("%07_ax " {} "\n")", kLayouts[std::string_view("bcdox ").find(Letter)]));
}

bool add_canonical(HexdumpOptions& options, Process& process, std::string_view /*argument*/) {
  return add_format(options, process, R"("%08_Ax\n")") &&
         add_format(options, process, R"("%08_ax  " 8/1 "%02x " "  " 8/1 "%02x ")") &&
         add_format(options, process, R"("  |" 16/1 "%_p" "|\n")");
}

constexpr Option<HexdumpOptions> kHexdumpOptions[] = {
    {'b', "one-byte-octal", add_layout<'b'>, "each byte in octal"},
    {'c', "one-byte-char", add_layout<'c'>, "each byte as a character"},
    {'C', "canonical", add_canonical, "each byte in hexadecimal, and then as text"},
    {'d', "two-bytes-decimal", add_layout<'d'>, "pairs of bytes in decimal"},
    {'o', "two-bytes-octal", add_layout<'o'>, "pairs of bytes in octal"},
    {'x', "two-bytes-hex", add_layout<'x'>, "pairs of bytes in hexadecimal"},
    {'e', "format", add_format, "FORMAT", "a layout of your own"},
    {'f', "format-file", add_format_file, "FILE", "layouts, one to a line"},
    {'n', "length", &HexdumpOptions::length, "BYTES", "read no more than this"},
    {'s', "skip", &HexdumpOptions::skip, "BYTES", "start this far in"},
    {'v', "no-squeezing", &HexdumpOptions::duplicates, "do not fold repeated blocks into *"},
    {'L', "color", kLacking, "[WHEN]"},
    help_row<HexdumpOptions>(),
    version_row<HexdumpOptions>(),
};

size_t size_of(const DumpFormat& format) {
  size_t total = 0;
  for (const DumpUnit& unit : format) total += unit.count * unit.size();
  return total;
}

class BlockPrinter {
 public:
  explicit BlockPrinter(Writer& out) : out_(out) {}

  // A block that is short is the last: its missing bytes print as blanks.
  void print(const DumpFormat& format, std::string_view block, uint64_t offset) {
    for (const DumpUnit& unit : format) {
      charge(static_cast<int64_t>(unit.pieces.size()));
      if (unit.is_final()) return;
      for (size_t left = unit.count; left > 0; --left) {
        for (const DumpPiece& piece : unit.pieces) {
          charge(price::kItem);
          const bool trims = left == 1 && unit.count > 1 && piece.directive.letter == 0 && !piece.text.empty() &&
                             is_space(piece.text.back());
          out_.write({piece.text.data(), piece.text.size() - (trims ? 1 : 0)});
          const std::string_view bytes = block.substr(0, piece.size);
          if (block.empty() && is_short) piece.directive.write_padded(out_, "");
          else if (piece.directive.letter != 0) convert(piece, bytes, offset);
          block.remove_prefix(bytes.size());
          offset += piece.size;
        }
      }
    }
  }

  void print_final(const DumpUnit& unit, uint64_t offset) {
    for (const DumpPiece& piece : unit.pieces) {
      out_.write(piece.text);
      if (piece.directive.letter != 0 && piece.size == 0) integer(piece, offset, false);
    }
  }

  bool is_short = false;

 private:
  void integer(const DumpPiece& piece, uint64_t magnitude, bool negative) {
    charge(price::kItem);
    piece.directive.write_integer(out_, magnitude, negative);
  }

  void floating(const DumpPiece& piece, uint64_t bits) {
    charge(6 * price::kItem);
    const double number =
        piece.size == 8 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<uint32_t>(bits));
    piece.directive.write_float(out_, number);
  }

  void character(const DumpPiece& piece, std::string_view bytes) {
    const auto byte = static_cast<unsigned char>(bytes.empty() ? 0 : bytes[0]);
    if (piece.extension == 0 || is_printable_byte(byte)) return piece.directive.write_padded(out_, bytes);
    if (piece.extension == 'p') return piece.directive.write_padded(out_, ".");
    const std::string_view name = piece.extension == 'c' ? c_escape(byte) : byte == '\n' ? "lf" : control_name(byte);
    charge(3 * price::kItem);
    piece.directive.write_padded(out_, !name.empty()            ? String(name)
                                       : piece.extension == 'c' ? formatted("{:03o}", byte)
                                                                : formatted("{:x}", byte));
  }

  void convert(const DumpPiece& piece, std::string_view bytes, uint64_t offset) {
    if (piece.size == 0) return integer(piece, offset, false);
    if (piece.directive.letter == 'c') return character(piece, bytes);
    if (piece.directive.letter == 's') return piece.directive.write_text(out_, bytes.substr(0, bytes.find('\0')));
    const uint64_t bits = little_endian(bytes);
    if (contains("eEfgG", piece.directive.letter)) return floating(piece, bits);
    const bool negative = contains("di", piece.directive.letter) && sign_extended(bits, piece.size) < 0;
    integer(piece, negative ? 0 - static_cast<uint64_t>(sign_extended(bits, piece.size)) : bits, negative);
  }

  Writer& out_;
};

// The largest format sets the block's size. In the others, a last unit without a count repeats to fill it.
size_t fit_to_block(Vector<DumpFormat>& formats) {
  size_t block_size = 0;
  for (const DumpFormat& format : formats) block_size = std::max(block_size, size_of(format));
  for (DumpFormat& format : formats) {
    if (!format.empty() && !format.back().has_count && format.back().size() > 0)
      format.back().count += (block_size - size_of(format)) / format.back().size();
  }
  return block_size;
}

Status run_hexdump(Process& process, HexdumpOptions& options, Operands paths) {
  const std::optional<uint64_t> length = options.length ? parse_byte_count(*options.length) : UINT64_MAX;
  const std::optional<uint64_t> skip = parse_byte_count(options.skip.value_or("0"));
  if (!length || !skip)
    return process.fail("failed to parse {}: '{}'", length ? "offset" : "length",
                        (length ? options.skip : options.length).value_or(""));
  if (options.formats.empty()) (process.name == "hd" ? add_canonical : add_layout<' '>)(options, process, {});
  const size_t block_size = fit_to_block(options.formats);

  ByteSource source(process, paths);
  source.skip(*skip);
  source.limit_to(*length);
  BlockPrinter printer(process.out());
  String previous;
  bool folding = false;
  for (std::string_view block; !(block = source.take(block_size)).empty() && !failed(process.out().error());) {
    const bool repeats = !options.duplicates && block == previous;
    if (!std::exchange(folding, repeats) && repeats) process.out().write("*\n");
    charge(price::kItem);
    if (repeats) continue;
    previous = block;
    printer.is_short = block.size() < block_size;
    for (const DumpFormat& format : options.formats) {
      charge(price::kStep);
      printer.print(format, block, source.offset() - block.size());
    }
  }
  const DumpUnit* final_unit = nullptr;
  for (const DumpFormat& format : options.formats) {
    for (const DumpUnit& unit : format) final_unit = unit.is_final() ? &unit : final_unit;
  }
  if (final_unit != nullptr && source.offset() > 0) printer.print_final(*final_unit, source.offset());
  return process.status();
}

constexpr UtilityTraits kTraits{.compatible = "util-linux 2.38"};

}  // namespace

extern constexpr Utility kHexdump =
    utility<run_hexdump, kHexdumpOptions>("hexdump", "[FILE]...", "dump files in a chosen layout", kTraits);
extern constexpr Utility kHd =
    utility<run_hexdump, kHexdumpOptions>("hd", "[FILE]...", "the same as hexdump -C", kTraits);

}  // namespace fuelsh
