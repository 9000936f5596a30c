#include <algorithm>
#include "builtins/files/dialogue.h"
#include "builtins/support/sizes.h"
#include "runtime/base/override.h"

namespace fuelsh {
namespace {

using namespace files;

constexpr int kSigUser1 = 10;

enum Flag : uint32_t {
  kLower = 1 << 0,
  kUpper = 1 << 1,
  kSwap = 1 << 2,
  kPad = 1 << 3,
  kBlock = 1 << 4,
  kUnblock = 1 << 5,
  kExclusive = 1 << 6,
  kNoCreate = 1 << 7,
  kNoTruncate = 1 << 8,
  kAppend = 1 << 9,
  kFullBlock = 1 << 10,
  kCountBytes = 1 << 11,
  kSkipBytes = 1 << 12,
  kSeekBytes = 1 << 13,
  kNoSpeed = 1 << 14,
  kSilent = 1 << 15,
  kMissing = 1 << 16,
};

struct Word {
  std::string_view operand;
  std::string_view name;
  uint32_t flag = 0;  // 0 for what has nothing to do in a sandbox
};

// "flag" stands for both iflag and oflag.
constexpr Word kWords[] = {
    {"conv", "lcase", kLower},
    {"conv", "ucase", kUpper},
    {"conv", "swab", kSwap},
    {"conv", "sync", kPad},
    {"conv", "block", kBlock},
    {"conv", "unblock", kUnblock},
    {"conv", "excl", kExclusive},
    {"conv", "nocreat", kNoCreate},
    {"conv", "notrunc", kNoTruncate},
    {"conv", "noerror"},
    {"conv", "sparse"},
    {"conv", "fsync"},
    {"conv", "fdatasync"},
    {"conv", "ascii", kMissing},
    {"conv", "ebcdic", kMissing},
    {"conv", "ibm", kMissing},
    {"oflag", "append", kAppend},
    {"oflag", "seek_bytes", kSeekBytes},
    {"iflag", "fullblock", kFullBlock},
    {"iflag", "count_bytes", kCountBytes},
    {"iflag", "skip_bytes", kSkipBytes},
    {"flag", "direct"},
    {"flag", "dsync"},
    {"flag", "sync"},
    {"flag", "noatime"},
    {"flag", "nocache"},
    {"flag", "noctty"},
    {"flag", "binary"},
    {"flag", "text"},
    {"flag", "nonblock", kMissing},
    {"flag", "nofollow", kMissing},
    {"flag", "directory", kMissing},
    {"status", "none", kSilent},
    {"status", "noxfer", kNoSpeed},
    {"status", "progress"},
};

struct DdOptions {
  OptionValue input;
  OptionValue output;
  uint64_t input_block = 512;
  uint64_t output_block = 512;
  uint64_t block = 0;
  uint64_t record = 0;
  uint64_t count = UINT64_MAX;
  uint64_t skip = 0;
  uint64_t seek = 0;
  uint32_t flags = 0;

  bool has(uint32_t flag) const { return (flags & flag) != 0; }
};

struct Quantity {
  std::string_view name;
  uint64_t DdOptions::* value;
  uint32_t in_bytes = 0;  // the flag that a final B sets; 0 for sizes, which must be positive
};

constexpr Quantity kQuantities[] = {
    {"bs", &DdOptions::block},
    {"ibs", &DdOptions::input_block},
    {"obs", &DdOptions::output_block},
    {"cbs", &DdOptions::record},
    {"count", &DdOptions::count, kCountBytes},
    {"skip", &DdOptions::skip, kSkipBytes},
    {"iseek", &DdOptions::skip, kSkipBytes},
    {"seek", &DdOptions::seek, kSeekBytes},
    {"oseek", &DdOptions::seek, kSeekBytes},
};

std::optional<uint64_t> times(uint64_t a, uint64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? std::nullopt : std::optional(static_cast<uint64_t>(product));
}

// Such as 4K or 2x80c.
std::optional<uint64_t> parse_quantity(std::string_view text) {
  std::optional<uint64_t> product = 1;
  for (size_t start = 0; product && start <= text.size();) {
    charge(price::kItem);
    std::string_view factor = text.substr(start, text.find('x', start) - start);
    start += factor.size() + 1;
    const uint64_t width = factor.ends_with('w') ? 2 : 1;
    if (factor.size() > 1 && contains("cwB", factor.back()) && is_digit(factor[factor.size() - 2]))
      factor.remove_suffix(1);
    product = times(*product * width, parse_size(factor).value_or(UINT64_MAX));
  }
  return product;
}

void parse_words(Process& process, DdOptions& options, std::string_view operand, std::string_view list) {
  for (size_t start = 0; start <= list.size() && process.status() == 0;) {
    charge(price::kFileOperation);
    const std::string_view name = list.substr(start, list.find(',', start) - start);
    start += name.size() + 1;
    const Word* word = std::ranges::find_if(
        kWords, [&](const Word& row) { return row.name == name && operand.ends_with(row.operand); });
    const std::string_view kind = operand == "conv"     ? "conversion"
                                  : operand == "status" ? "status level"
                                  : operand == "iflag"  ? "input flag"
                                                        : "output flag";
    if (word == std::end(kWords)) usage_error(process, formatted("invalid {}: {}", kind, curly(process, name)));
    else if (word->flag == kMissing) process.lack(formatted("{}={}", operand, name));
    else options.flags |= word->flag;
  }
}

void parse_operand(Process& process, DdOptions& options, std::string_view operand) {
  const size_t equals = operand.find('=');
  const std::string_view name = equals == kNowhere ? "" : operand.substr(0, equals);
  const std::string_view value = operand.substr(equals + 1);
  if (name == "if" || name == "of") {
    (name == "if" ? options.input : options.output) = value;
  } else if (name == "conv" || name == "iflag" || name == "oflag" || name == "status") {
    parse_words(process, options, name, value);
  } else if (const Quantity* quantity = std::ranges::find(kQuantities, name, &Quantity::name);
             quantity != std::end(kQuantities)) {
    const std::optional<uint64_t> number = parse_quantity(value);
    if (!number || (*number == 0 && quantity->in_bytes == 0)) process.fail("invalid number: {}", curly(process, value));
    options.*quantity->value = number.value_or(0);
    if (value.ends_with('B')) options.flags |= quantity->in_bytes;
  } else {
    usage_error(process, formatted("unrecognized operand {}", curly(process, operand)));
  }
}

// Rounded to the nearest, as in "1.5 kB".
String rounded_size(double bytes, double base) {
  size_t power = 0;
  for (; bytes >= base; bytes /= base) ++power;
  const std::string_view prefix =
      std::string_view(base == 1000 ? " kMGTPE" : " KMGTPE").substr(power, power > 0 ? 1 : 0);
  return formatted("{:.{}f} {}{}B", bytes, bytes < 9.95 ? 1 : 0, prefix, base == 1000 ? "" : "i");
}

class Transfer {
 public:
  Transfer(Process& process, const DdOptions& options, Ref<Stream> input, Ref<Stream> output)
      : process_(process),
        options_(options),
        input_(std::move(input)),
        out_(std::move(output)),
        started_(process.now()) {}

  void skip(uint64_t bytes) {
    if (bytes == 0 || input_->seek(static_cast<int64_t>(bytes), Whence::Current)) return;
    for (Bytes chunk; bytes > 0 && !(chunk = read(bytes)).empty();) bytes -= chunk.size();
  }

  void copy() {
    const bool by_bytes = options_.has(kCountBytes);
    for (uint64_t left = options_.count; left > 0 && !failed(out_.error());) {
      const uint64_t size = copy_record(by_bytes ? std::min(left, options_.input_block) : options_.input_block);
      if (size == 0) break;
      left -= by_bytes ? size : 1;
    }
    if (held_) convert_records({&*held_, 1});
    if (column_ > 0) end_record();
    if (failed(out_.flush()))
      process_.fail("error writing {}: {}", quoted(options_.output.value_or("standard output")),
                    describe(out_.error()));
    if (!options_.has(kSilent)) report();
  }

 private:
  struct Records {
    uint64_t whole = 0;
    uint64_t partial = 0;
  };

  Bytes read(uint64_t most) {
    const auto read_once = [&] {
      const SignalTarget::Interruptible scope(process_.signals);
      return input_->read(std::min<uint64_t>(most, Stream::kChunk));
    };
    Result<Bytes> chunk = Errno::TimedOut;
    while (chunk.error() == Errno::TimedOut) {
      if (std::exchange(process_.signals.pending, 0) != 0 && !options_.has(kSilent)) report();
      chunk = read_once();
    }
    if (!chunk)
      process_.fail("error reading {}: {}", quoted(options_.input.value_or("standard input")), describe(chunk.error()));
    return *chunk;
  }

  // One read of a pipe may come short; files and devices fill the block.
  uint64_t copy_record(uint64_t wanted) {
    uint64_t size = 0;
    for (Bytes chunk; size < wanted && !failed(out_.error()) && !(chunk = read(wanted - size)).empty();) {
      size += chunk.size();
      convert(chunk);
      if (from_pipe_ && !options_.has(kFullBlock)) break;
    }
    if (size == 0) return 0;
    ++(size == options_.input_block ? read_.whole : read_.partial);
    for (uint64_t missing = options_.has(kPad) ? options_.input_block - size : 0;
         missing > 0 && !failed(out_.error());) {
      const String padding(std::min<uint64_t>(missing, Stream::kChunk), options_.has(kBlock | kUnblock) ? ' ' : '\0');
      convert(padding);
      missing -= padding.size();
    }
    if (from_pipe_) out_.flush();
    return size;
  }

  void convert(std::string_view bytes) {
    if (!options_.has(kLower | kUpper | kSwap)) return convert_records(bytes);
    charge_bytes(bytes.size(), price::kHeavy);
    String changed;
    for (char c : bytes) {
      c = options_.has(kLower) ? to_lower(c) : options_.has(kUpper) ? to_upper(c) : c;
      if (options_.has(kSwap) && !held_) {
        held_ = c;
        continue;
      }
      changed += c;
      if (held_) changed += *held_;
      held_.reset();
    }
    convert_records(changed);
  }

  // Between lines and records of a fixed size.
  void convert_records(std::string_view bytes) {
    if (options_.record == 0 || !options_.has(kBlock | kUnblock)) return write(bytes);
    charge_bytes(bytes.size(), price::kHeavy);
    for (const char& c : bytes) {
      if (options_.has(kUnblock)) {
        if (c != ' ') fill(std::exchange(spaces_, 0));
        if (c != ' ') write({&c, 1});
        else ++spaces_;
        if (++column_ == options_.record) end_record();
      } else if (c == '\n') {
        end_record();
      } else if (column_++ < options_.record) {
        write({&c, 1});
      }
    }
  }

  void end_record() {
    if (options_.has(kUnblock)) write("\n");
    else if (column_ > options_.record) ++truncated_;
    else fill(options_.record - column_);
    column_ = spaces_ = 0;
  }

  void write(std::string_view bytes) {
    out_.write(bytes);
    written_ += bytes.size();
  }

  void fill(uint64_t count) {
    out_.fill(count, ' ');
    written_ += count;
  }

  void report() {
    const bool passes_blocks = options_.block != 0 && !options_.has(kPad | kSwap | kBlock | kUnblock | kLower | kUpper);
    const Records out =
        passes_blocks ? read_
                      : Records{written_ / options_.output_block, written_ % options_.output_block != 0 ? 1U : 0U};
    String text =
        formatted("{}+{} records in\n{}+{} records out\n", read_.whole, read_.partial, out.whole, out.partial);
    if (truncated_ > 0) append_format(text, "{} truncated record{}\n", truncated_, truncated_ == 1 ? "" : "s");
    if (options_.has(kNoSpeed)) return process_.write_error(text);
    const auto bytes = static_cast<double>(written_);
    const double seconds = static_cast<double>(std::max<Nanoseconds>(process_.now() - started_, 1)) / kSecond;
    append_format(text, "{} byte{}", written_, written_ == 1 ? "" : "s");
    if (written_ >= 1024) append_format(text, " ({}, {})", rounded_size(bytes, 1000), rounded_size(bytes, 1024));
    else if (written_ >= 1000) append_format(text, " ({})", rounded_size(bytes, 1000));
    append_format(text, " copied, {:g} s, {}/s\n", seconds, rounded_size(bytes / seconds, 1000));
    process_.write_error(text);
  }

  Process& process_;
  const DdOptions& options_;
  Ref<Stream> input_;
  Writer out_;
  Nanoseconds started_;
  bool from_pipe_ = input_->stat().type == FileType::Fifo;
  std::optional<char> held_;  // the first of a pair to swap
  Records read_;
  uint64_t written_ = 0;
  uint64_t column_ = 0;
  uint64_t spaces_ = 0;
  uint64_t truncated_ = 0;
};

Result<Ref<Stream>> open_side(Process& process, OptionValue path, int fd, OpenMode mode) {
  Result<Ref<Stream>> stream = Errno::BadDescriptor;
  if (path) stream = process.open(*path, mode);
  else if (process.descriptors[fd] != nullptr) stream = Ref(process.descriptors[fd]);
  if (!stream)
    process.fail("failed to open {}: {}", quoted(path.value_or(fd == 0 ? "standard input" : "standard output")),
                 describe(stream.error()));
  return stream;
}

Status run_dd(Process& process, Operands operands) {
  DdOptions options;
  for (const std::string_view operand : operands) {
    parse_operand(process, options, operand);
    if (process.status() != 0) return 1;
  }
  if (options.has(kLower) && options.has(kUpper)) return process.fail("cannot combine lcase and ucase");
  if (options.has(kBlock) && options.has(kUnblock)) return process.fail("cannot combine block and unblock");
  if (options.block != 0) options.input_block = options.output_block = options.block;
  const std::optional<uint64_t> skip = times(options.skip, options.has(kSkipBytes) ? 1 : options.input_block);
  const std::optional<uint64_t> seek = times(options.seek, options.has(kSeekBytes) ? 1 : options.output_block);
  if (!skip || !seek) return process.fail("offset too large");

  const Result<Ref<Stream>> input = open_side(process, options.input, 0, Open::Read);
  if (!input) return 1;
  const OpenMode mode{.write = true,
                      .create = !options.has(kNoCreate),
                      .truncate = *seek == 0 && !options.has(kNoTruncate),
                      .append = options.has(kAppend),
                      .exclusive = options.has(kExclusive)};
  const Result<Ref<Stream>> output = open_side(process, options.output, 1, mode);
  if (!output) return 1;
  if (*seek > 0) {
    if (options.output && !options.has(kNoTruncate)) (*output)->truncate(*seek);
    if (const Errno error = (*output)->seek(static_cast<int64_t>(*seek), Whence::Current).error(); failed(error))
      return process.fail("{}: cannot seek: {}", quoted(options.output.value_or("standard output")), describe(error));
  }
  const Override asks_for_progress(process.signals.caught, signal_bit(kSigUser1));
  Transfer transfer(process, options, *input, *output);
  transfer.skip(*skip);
  transfer.copy();
  return process.status();
}

}  // namespace

extern constexpr Utility kDd =
    utility<run_dd>("dd", "[if|of|bs|ibs|obs|cbs|count|skip|seek|conv|iflag|oflag|status=VALUE]...",
                    "copy blocks of bytes, converting them");

}  // namespace fuelsh
