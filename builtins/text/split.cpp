#include <algorithm>

#include "builtins/support/sizes.h"
#include "builtins/text/common.h"
#include "builtins/text/scan.h"
#include "builtins/text/split_pieces.h"

namespace fuelsh {
namespace {

enum class Way : uint8_t { Unsaid, Lines, Bytes, LineBytes, ByteShares, LineShares, RoundRobin };

struct SplitOptions : PieceOptions {
  Way way = Way::Unsaid;
  uint64_t amount = 1000;  // the size of a piece, or the number of shares
  uint64_t only = 0;       // the one share to print, from 1
  char newline = '\n';
  bool has_separator = false;
  bool drop_empty = false;
};

bool set_way(SplitOptions& options, Process& process, Way way) {
  if (std::exchange(options.way, way) != Way::Unsaid) usage_error(process, "cannot split in more than one way");
  return process.status() == 0;
}

// As read_count, but what does not fit in 64 bits is an error.
bool read_amount(Process& process, std::string_view text, std::string_view complaint, uint64_t& amount) {
  if (read_count(process, text, complaint, 1, amount) && !parse_unsigned(text))
    process.fail("{}: {}: Value too large for defined data type", complaint, quoted(process, text));
  return process.status() == 0;
}

template <Way How>
bool set_size(SplitOptions& options, Process& process, std::string_view text) {
  if (!set_way(options, process, How)) return false;
  if (How == Way::Lines) return read_amount(process, text, "invalid number of lines", options.amount);
  if (read_size(process, text, "invalid number of bytes", 1, options.amount) && options.amount > INT64_MAX)
    process.fail("invalid number of bytes: {}: Value too large for defined data type", quoted(process, text));
  return process.status() == 0;
}

bool set_shares(SplitOptions& options, Process& process, std::string_view text) {
  const Way way = text.starts_with("l/") ? Way::LineShares : text.starts_with("r/") ? Way::RoundRobin : Way::ByteShares;
  if (way != Way::ByteShares) text.remove_prefix(2);
  const size_t slash = text.find('/');
  if (!set_way(options, process, way) ||
      !read_amount(process, text.substr(slash + 1), "invalid number of chunks", options.amount))
    return false;
  if (slash != kNowhere && read_amount(process, text.substr(0, slash), "invalid chunk number", options.only) &&
      options.only > options.amount) {
    process.fail("invalid chunk number: {}: Numerical result out of range", quoted(process, text.substr(0, slash)));
  }
  return process.status() == 0;
}

template <size_t Base>
bool number_pieces(SplitOptions& options, Process& process, std::string_view from) {
  options.alphabet = std::string_view("0123456789abcdef", Base);
  if (from.find_first_not_of(options.alphabet) != kNowhere) {
    usage_error(process, formatted("{}: invalid start value for {} suffix", quoted(process, from),
                                   Base == 10 ? "numerical" : "hexadecimal"));
  }
  while (from.size() > 1 && from[0] == '0') from.remove_prefix(1);
  options.first_suffix = from;
  return process.status() == 0;
}

bool set_suffix_length(SplitOptions& options, Process& process, std::string_view text) {
  return read_count(process, text, "invalid suffix length", 0, options.suffix_length);
}

bool set_record_separator(SplitOptions& options, Process& process, std::string_view text) {
  const char separator = text.size() == 1 ? text[0] : '\0';
  if (text.empty()) process.fail("empty record separator");
  else if (text.size() > 1 && text != "\\0") process.fail("multi-character separator {}", quoted(process, text));
  else if (std::exchange(options.has_separator, true) && options.newline != separator)
    process.fail("multiple separator characters specified");
  options.newline = separator;
  return process.status() == 0;
}

constexpr Option<SplitOptions> kSplitOptions[] = {
    {'l', "lines", set_size<Way::Lines>, "N", "N lines to a piece (1000)"},
    {'#', "", set_size<Way::Lines>, "the same as -l NUMBER"},
    {'b', "bytes", set_size<Way::Bytes>, "SIZE", "SIZE bytes to a piece"},
    {'C', "line-bytes", set_size<Way::LineBytes>, "SIZE", "as many whole lines as fit in SIZE bytes"},
    {'n', "number", set_shares, "CHUNKS", "N pieces of bytes, l/N of lines, or r/N dealt in turn; K/N prints one"},
    {'a', "suffix-length", set_suffix_length, "N", "make suffixes N long"},
    {'d', "", number_pieces<10>, "use decimal suffixes"},
    {0, "numeric-suffixes", number_pieces<10>, "[FROM]", "the same, starting at FROM"},
    {'x', "", number_pieces<16>, "use hexadecimal suffixes"},
    {0, "hex-suffixes", number_pieces<16>, "[FROM]", "the same, starting at FROM"},
    {0, "additional-suffix", &SplitOptions::extension, "TEXT", "end each name with TEXT"},
    {'e', "elide-empty-files", &SplitOptions::drop_empty, "with -n, make no empty pieces"},
    {0, "filter", &SplitOptions::filter, "COMMAND", "give each piece to COMMAND, with its name in $FILE"},
    {'t', "separator", set_record_separator, "BYTE", "what ends a line, if not a newline"},
    {'u', "unbuffered", kNoEffect},
    {0, "verbose", &SplitOptions::verbose, "name each piece as it is made"},
    {0, "-io-blksize", kNoEffect, "SIZE"},
};

void split_evenly(Reader& input, const SplitOptions& options, Pieces& pieces) {
  for (uint64_t left = options.amount; pieces.ok() && !input.at_end();) {
    const Bytes chunk = input.chunk();
    for (size_t at = 0; at < chunk.size() && pieces.ok();) {
      const std::string_view rest = chunk.view().substr(at);
      const size_t size = options.way == Way::Bytes ? std::min<uint64_t>(left, rest.size())
                                                    : pass_delimiters(rest, options.newline, left);
      if (options.way == Way::Bytes) left -= size;
      pieces.write(chunk.slice(at, size));
      at += size;
      if (left > 0) continue;
      pieces.end_piece();
      left = options.amount;
    }
  }
}

void split_at_line_ends(Reader& input, const SplitOptions& options, Pieces& pieces) {
  for (uint64_t room = options.amount; pieces.ok() && !input.at_end();) {
    for (Bytes block = input.lines(options.newline); !block.empty() && pieces.ok();) {
      size_t size = block.size();
      if (size > room) size = block.view().substr(0, room).rfind(options.newline) + 1;
      if (size == 0 && room == options.amount) size = room;
      if (size > 0) pieces.write(block.slice(0, size));
      block.remove_prefix(size);
      room -= size;
      if (block.empty()) break;
      pieces.end_piece();
      room = options.amount;
    }
  }
}

// Shares of one input, in order.
class Shares {
 public:
  Shares(Bytes whole, const SplitOptions& options) : whole_(std::move(whole)), options_(options) {
    if (options.way != Way::RoundRobin) return;
    for (size_t at = 0, line = 0; at < whole_.size(); ++line) {
      const size_t end = line_end_from(at);
      if (line < options.amount) hands_.emplace_back();
      hands_[line % options.amount].append(whole_.view().substr(at, end - at));
      at = end;
    }
  }

  bool exhausted() const { return options_.way == Way::RoundRobin ? given_ >= hands_.size() : start_ == whole_.size(); }

  Bytes next() {
    charge(price::kItem);
    ++given_;
    if (options_.way == Way::RoundRobin) return given_ <= hands_.size() ? std::move(hands_[given_ - 1]) : Bytes();
    const uint64_t step = std::max<uint64_t>(whole_.size() / options_.amount, 1);
    size_t end = given_ == options_.amount ? whole_.size() : std::min<uint64_t>(given_ * step, whole_.size());
    if (end <= start_) return {};
    if (options_.way == Way::LineShares) end = line_end_from(end - 1);
    const size_t start = std::exchange(start_, end);
    return whole_.slice(start, end - start);
  }

 private:
  size_t line_end_from(size_t at) const {
    const size_t end = std::min(whole_.view().find(options_.newline, at), whole_.size() - 1) + 1;
    charge(price::kAllocation + current_meter->fuel_for(end - at, price::kScan));
    return end;
  }

  Bytes whole_;
  const SplitOptions& options_;
  Vector<Bytes> hands_;
  uint64_t given_ = 0;
  size_t start_ = 0;
};

void split_into_shares(Process& process, Reader& input, const SplitOptions& options, Pieces& pieces) {
  Shares shares(input.all(), options);
  for (uint64_t number = 1; number <= options.amount && pieces.ok(); ++number) {
    if (shares.exhausted() && (options.only != 0 || options.drop_empty)) return;
    const Bytes share = shares.next();
    if (number == options.only) return process.out().write_through(share);
    if (options.only != 0 || (share.empty() && options.drop_empty)) continue;
    pieces.write(share);
    pieces.end_piece();
  }
}

Status run_split(Process& process, SplitOptions& options, Operands operands) {
  if (operands.size() > 2) return extra_operand(process, operands[2]);
  if (options.extension && contains(*options.extension, '/'))
    return usage_error(
        process, formatted("invalid suffix {}, contains directory separator", quoted(process, *options.extension)));
  if (options.filter && options.only != 0) return process.fail("--filter does not process a chunk extracted to stdout");
  if (operands.size() == 2) options.prefix = operands[1];
  const std::string_view path = or_standard_input(operands)[0];
  std::optional<Reader> input = open_for_reading(process, path);
  if (!input) return process.status();
  const Stat stat = input->stream() != nullptr ? input->stream()->stat() : Stat();
  const bool shares = options.way >= Way::ByteShares;
  const bool endless = stat.type == FileType::Device && stat.device != Device::Null;
  if (shares && options.way != Way::RoundRobin && (stat.type == FileType::Fifo || endless))
    return process.fail("{}: cannot determine file size", path);
  Pieces pieces(process, options, stat.inode, shares ? options.amount : 0);
  if (shares) split_into_shares(process, *input, options, pieces);
  else (options.way == Way::LineBytes ? split_at_line_ends : split_evenly)(*input, options, pieces);
  pieces.end_piece();
  check_input(process, *input, path);
  return pieces.status();
}

}  // namespace

extern constexpr Utility kSplit =
    utility<run_split, kSplitOptions>("split", "[FILE [PREFIX]]", "cut a file into pieces");

}  // namespace fuelsh
