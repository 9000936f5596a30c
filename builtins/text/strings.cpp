#include "builtins/text/common.h"

namespace fuelsh {
namespace {

struct StringsOptions {
  uint64_t shortest = 4;
  bool name_files = false;
  bool all_white_space = false;
  OptionValue radix;
  OptionValue encoding;
  OptionValue separator;
};

bool set_shortest(StringsOptions& options, Process& process, std::string_view text) {
  return read_count(process, text, "invalid minimum string length", 1, options.shortest);
}

bool use_octal(StringsOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.radix = "o";
  return true;
}

constexpr Option<StringsOptions> kStringsOptions[] = {
    {'n', "bytes", set_shortest, "N", "print runs of at least N characters (4)"},
    {'#', "", set_shortest, "the same as -n NUMBER"},
    {'t', "radix", &StringsOptions::radix, "o|d|x", "print each run's offset in that base"},
    {'o', "", use_octal, "the same as -t o"},
    {'f', "print-file-name", &StringsOptions::name_files, "print the file's name before each run"},
    {'e', "encoding", &StringsOptions::encoding, "KIND",
     "7 bits (s), 8 (S), or big- or little-endian 16 (b, l) or 32 (B, L)"},
    {'w', "include-all-whitespace", &StringsOptions::all_white_space, "count newlines and the like as text"},
    {'s', "output-separator", &StringsOptions::separator, "STRING", "end each run with STRING, not a newline"},
    {'a', "all", kNoEffect},
    {'d', "data", kLacking},
    {'T', "target", kLacking, "FORMAT"},
    {'U', "unicode", kLacking, "HOW"},
};

class Finder {
 public:
  Finder(const StringsOptions& options, Writer& out, std::string_view name)
      : options_(options),
        out_(out),
        name_(name),
        encoding_(options.encoding.value_or("s")[0]),
        unit_(to_lower(encoding_) == 's' ? 1
              : is_lower(encoding_)      ? 2
                                         : 4) {}

  void take(char byte) {
    ++offset_;
    window_ = window_ << 8 | static_cast<uint8_t>(byte);
    if (++held_ < unit_) return;
    const unsigned unused = 32 - 8 * unit_;
    const uint32_t code =
        to_lower(encoding_) == 'l' ? __builtin_bswap32(window_ << unused) : window_ << unused >> unused;
    // After a unit that is not text, the next may start at its second byte.
    held_ = is_text(code) ? 0 : unit_ - 1;
    if (is_text(code)) add(static_cast<char>(code));
    else end_run();
  }

  void end_run() {
    if (std::exchange(printing_, false)) out_.write(options_.separator.value_or("\n"));
    start_.clear();
  }

 private:
  bool is_text(uint32_t code) const {
    if (code > 0x7F) return code <= 0xFF && encoding_ == 'S';
    return (code >= ' ' && code < 0x7F) || code == '\t' ||
           (options_.all_white_space && is_space(static_cast<int>(code)));
  }

  void add(char c) {
    if (printing_) return out_.put(c);
    start_ += c;
    if (start_.size() < options_.shortest) return;
    charge(options_.name_files || options_.radix ? 8 * price::kItem : price::kItem);
    printing_ = true;
    const uint64_t offset = offset_ - start_.size() * unit_;
    if (options_.name_files) out_.print("{}: ", name_);
    if (options_.radix == "o") out_.print("{:7o} ", offset);
    if (options_.radix == "d") out_.print("{:7} ", offset);
    if (options_.radix == "x") out_.print("{:7x} ", offset);
    out_.write(start_);
  }

  const StringsOptions& options_;
  Writer& out_;
  std::string_view name_;
  char encoding_;
  unsigned unit_;
  unsigned held_ = 0;
  uint32_t window_ = 0;
  uint64_t offset_ = 0;
  String start_;  // of a run, until it is long enough
  bool printing_ = false;
};

Status run_strings(Process& process, const StringsOptions& options, Operands paths) {
  const auto is_one_of = [](OptionValue value, std::string_view letters) {
    return !value || (value->size() == 1 && contains(letters, value->front()));
  };
  if (!is_one_of(options.radix, "odx")) return usage_error(process, formatted("invalid radix '{}'", *options.radix));
  if (!is_one_of(options.encoding, "sSbBlL"))
    return usage_error(process, formatted("invalid encoding '{}'", *options.encoding));
  for_each_input(process, paths, [&](Reader& input, std::string_view path) {
    Finder finder(options, process.out(), path == "-" ? "{standard input}" : path);
    for_each_chunk(process, input, price::kHeavy, [&](std::string_view chunk) {
      for (const char c : chunk) finder.take(c);
    });
    finder.end_run();
  });
  return process.status();
}

}  // namespace

extern constexpr Utility kStrings = utility<run_strings, kStringsOptions>(
    "strings", "[FILE]...", "print the runs of text in binary files", {.compatible = "GNU Binutils 2.40"});

}  // namespace fuelsh
