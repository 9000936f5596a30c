#include <algorithm>
#include <charconv>

#include "builtins/diff/paths.h"
#include "builtins/support/sizes.h"
#include "builtins/support/utility.h"
#include "builtins/text/scan.h"

namespace fuelsh {
namespace {

struct CmpOptions {
  bool show_bytes = false;
  bool list = false;
  bool silent = false;
  uint64_t limit = UINT64_MAX;
  uint64_t skips[2] = {};
};

// As in C, 0x starts a hexadecimal number and 0 an octal one.
bool parse_size(Process& process, std::string_view text, std::string_view option, uint64_t& size) {
  const char* const end = text.data() + text.size();
  const bool hexadecimal = text.starts_with("0x");
  if (text.starts_with('0')) {
    const auto [stop, error] = std::from_chars(text.data() + (hexadecimal ? 2 : 0), end, size, hexadecimal ? 16 : 8);
    if (stop == end && error == std::errc()) return true;
  } else if (const std::optional<uint64_t> parsed = fuelsh::parse_size(text)) {
    size = *parsed;
    return true;
  }
  usage_error(process, formatted("invalid {} value '{}'", option, text));
  return false;
}

bool set_skips(CmpOptions& options, Process& process, std::string_view text) {
  const size_t colon = text.find(':');
  return parse_size(process, text.substr(0, colon), "--ignore-initial", options.skips[0]) &&
         parse_size(process, text.substr(colon + 1), "--ignore-initial", options.skips[1]);
}

bool set_limit(CmpOptions& options, Process& process, std::string_view text) {
  return parse_size(process, text, "--bytes", options.limit);
}

constexpr Option<CmpOptions> kCmpOptions[] = {
    {'b', "print-bytes", &CmpOptions::show_bytes, "show the bytes that differ"},
    {'i', "ignore-initial", set_skips, "N[:M]", "skip N bytes of the first file, and N or M of the second"},
    {'l', "verbose", &CmpOptions::list, "list every differing byte, with its position"},
    {'n', "bytes", set_limit, "N", "compare at most N bytes"},
    {'s', "silent", &CmpOptions::silent, "answer by the status alone"},
    {0, "quiet", &CmpOptions::silent, "the same as -s"},
};

String visible(unsigned char byte) {
  const int low = byte & 0x7F;
  const bool control = low < ' ' || low == 0x7F;
  return formatted("{}{}{}", byte >= 0x80 ? "M-" : "", control ? "^" : "",
                   static_cast<char>(control ? low ^ 0x40 : low));
}

class ByteComparer {
 public:
  ByteComparer(Process& process, const CmpOptions& options, const std::string_view (&paths)[2])
      : process_(process), options_(options), paths_(paths) {}

  Status run() {
    uint64_t longest = std::min<uint64_t>(options_.limit, INT64_MAX);
    for (const int side : {0, 1}) {
      Result<Reader> reader = process_.open_reader(paths_[side]);
      if (!reader) return options_.silent ? process_.failure_status : process_.report(paths_[side], reader.error());
      readers_[side] = std::move(*reader);
      uint64_t skip = options_.skips[side];
      if (const Stream* stream = readers_[side].stream(); stream != nullptr && stream->stat().is_regular())
        longest = std::min(longest, stream->stat().size - std::min(skip, stream->stat().size));
      while (skip > 0 && !readers_[side].at_end())
        skip -= readers_[side].chunk(std::min<uint64_t>(skip, Stream::kChunk)).size();
    }
    if (paths_[0] == paths_[1] && options_.skips[0] == options_.skips[1]) return 0;
    position_width_ = Decimal(static_cast<int64_t>(longest)).view().size();
    return compare();
  }

 private:
  Status compare() {
    Bytes chunks[2];
    while (offset_ < options_.limit) {
      for (const int side : {0, 1}) {
        if (chunks[side].empty()) chunks[side] = readers_[side].chunk();
        if (failed(readers_[side].error())) return process_.report(paths_[side], readers_[side].error());
      }
      if (chunks[0].empty() && chunks[1].empty()) break;
      if (chunks[0].empty() || chunks[1].empty()) return report_end(paths_[chunks[0].empty() ? 0 : 1]);
      size_t count = std::min<uint64_t>(std::min(chunks[0].size(), chunks[1].size()), options_.limit - offset_);
      const std::string_view a = chunks[0].view().substr(0, count);
      const std::string_view b = chunks[1].view().substr(0, count);
      const size_t same = a == b ? count : static_cast<size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
      charge_bytes(same, price::kByteLoop);
      newlines_ += count_byte(a.substr(0, same), '\n');
      if (same < count) {
        count = same + 1;
        if (!options_.silent)
          report_byte(offset_ + count, static_cast<unsigned char>(a[same]), static_cast<unsigned char>(b[same]));
        if (!options_.list) return 1;
        differed_ = true;
      }
      offset_ += count;
      at_line_start_ = a[count - 1] == '\n';
      for (Bytes& chunk : chunks) chunk.remove_prefix(count);
    }
    return differed_ ? 1 : 0;
  }

  void report_byte(uint64_t position, unsigned char a, unsigned char b) {
    charge(16 * price::kItem);
    Writer& out = process_.out();
    if (options_.list && options_.show_bytes) {
      out.print("{:{}} {:3o} {:<4} {:3o} {}\n", position, position_width_, a, visible(a), b, visible(b));
    } else if (options_.list) {
      out.print("{:{}} {:3o} {:3o}\n", position, position_width_, a, b);
    } else {
      const bool posix_wording = !options_.show_bytes && !process_.utf8();
      out.print("{} {} differ: {} {}, line {}", paths_[0], paths_[1], posix_wording ? "char" : "byte", position,
                newlines_ + 1);
      if (options_.show_bytes) out.print(" is {:3o} {} {:3o} {}", a, visible(a), b, visible(b));
      out.put('\n');
    }
  }

  Status report_end(std::string_view path) {
    if (options_.silent) return 1;
    if (offset_ == 0) process_.warn("EOF on {} which is empty", path);
    else if (options_.list) process_.warn("EOF on {} after byte {}", path, offset_);
    else if (at_line_start_) process_.warn("EOF on {} after byte {}, line {}", path, offset_, newlines_);
    else process_.warn("EOF on {} after byte {}, in line {}", path, offset_, newlines_ + 1);
    return 1;
  }

  Process& process_;
  const CmpOptions& options_;
  const std::string_view (&paths_)[2];
  Reader readers_[2];
  uint64_t offset_ = 0;
  uint64_t newlines_ = 0;
  size_t position_width_ = 0;
  bool at_line_start_ = true;
  bool differed_ = false;
};

Status run_cmp(Process& process, CmpOptions& options, Operands operands) {
  if (options.list && options.silent) return usage_error(process, "options -l and -s are incompatible");
  if (operands.empty()) return usage_error(process, "missing operand after 'cmp'");
  if (operands.size() > 4) return usage_error(process, formatted("extra operand '{}'", operands[4]));
  for (size_t i = 2; i < operands.size(); ++i) {
    if (!parse_size(process, operands[i], "--ignore-initial", options.skips[i - 2])) return process.status();
  }
  const std::string_view paths[] = {operands[0], operands.size() > 1 ? operands[1] : "-"};
  return ByteComparer(process, options, paths).run();
}

}  // namespace

extern constexpr Utility kCmp = utility<run_cmp, kCmpOptions>(
    "cmp", "FILE1 [FILE2 [SKIP1 [SKIP2]]]", "find the first byte where two files differ", diff::kTraits);

}  // namespace fuelsh
