#include <algorithm>

#include "builtins/support/wording.h"
#include "builtins/text/common.h"
#include "builtins/text/scan.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

struct WcOptions {
  bool lines = false;
  bool words = false;
  bool characters = false;
  bool bytes = false;
  bool longest = false;
  OptionValue names_from;

  int columns() const { return int{lines} + int{words} + int{characters} + int{bytes} + int{longest}; }
};

constexpr Option<WcOptions> kWcOptions[] = {
    {'l', "lines", &WcOptions::lines, "count newlines"},
    {'w', "words", &WcOptions::words, "count words"},
    {'c', "bytes", &WcOptions::bytes, "count bytes"},
    {'m', "chars", &WcOptions::characters, "count characters"},
    {'L', "max-line-length", &WcOptions::longest, "measure the widest line"},
    {0, "files0-from", &WcOptions::names_from, "FILE", "take the NUL-separated names in FILE as operands"},
};

struct Counts {
  uint64_t lines = 0;
  uint64_t words = 0;
  uint64_t characters = 0;
  uint64_t bytes = 0;
  uint64_t longest = 0;
};

bool is_no_break_space(char32_t code) { return code == 0xA0 || code == 0x2007 || code == 0x202F || code == 0x2060; }

class Counter {
 public:
  Counter(Process& process, const WcOptions& options) : process_(process), options_(options) {}

  Counts count(Reader& input) {
    const bool decodes = options_.words || options_.characters || options_.longest;
    Bytes split_character;
    for (bool more = true; more;) {
      Bytes chunk = input.chunk();
      more = !chunk.empty();
      counts_.bytes += chunk.size();
      if (options_.lines) {
        charge_bytes(chunk.size(), price::kCopy);
        counts_.lines += count_byte(chunk, '\n');
      }
      if (!decodes) continue;
      if (!split_character.empty()) {
        split_character.append(chunk);
        chunk = std::exchange(split_character, {});
      }
      if (const size_t used = scan(chunk, more); used < chunk.size())
        split_character = Bytes(chunk.view().substr(used));
    }
    return counts_;
  }

 private:
  // Gives how much it used: a character that may go on in the next chunk is left.
  size_t scan(std::string_view text, bool more) {
    charge_bytes(text.size(), price::kScan);
    size_t at = 0;
    while (at < text.size()) {
      const size_t end = std::min(at + Window::kSize, text.size());
      const Window window(text.data() + at, text.data() + end);
      if (const size_t done = scan_plain(window, end - at) ? end - at : scan_wide(window, text.substr(at))) {
        at += done;
        continue;
      }
      charge_bytes(end - at, price::kHeavy);
      if (!utf8_) utf8_ = process_.utf8();
      while (at < end) {
        const Character character = decode_character(text.substr(at), *utf8_);
        if (!character.valid() && more && text.size() - at < 4) return at;
        counts_.characters += character.valid() || !*utf8_ ? 1 : 0;
        if (character.valid()) take(character.code);
        at += character.length;
      }
    }
    return at;
  }

  static uint64_t spaces_in(const Window& window) { return window.equal(' ') | window.between('\t', '\r'); }

  void count_words(uint64_t visible, size_t size) {
    counts_.words += count_bits(visible & ~(visible << 1 | uint64_t{in_word_}));
    in_word_ = (visible >> (size - 1) & 1) != 0;
  }

  // False unless every byte is white space or printable ASCII. For -L, the only white space is spaces and newlines.
  bool scan_plain(const Window& window, size_t size) {
    const uint64_t visible = window.between('!', '~');
    const uint64_t newlines = options_.longest ? window.equal('\n') : 0;
    if ((visible | (options_.longest ? newlines | window.equal(' ') : spaces_in(window))) != window.present())
      return false;
    count_words(visible, size);
    counts_.characters += size;
    if (!options_.longest) return true;
    size_t start = 0;
    for (uint64_t ends = newlines; ends != 0; ends &= ends - 1) {
      owe(price::kStep);
      const auto end = static_cast<size_t>(std::countr_zero(ends));
      counts_.longest = std::max(counts_.longest, std::exchange(column_, 0) + end - start);
      start = end + 1;
    }
    column_ += size - start;
    counts_.longest = std::max(counts_.longest, column_);
    return true;
  }

  // Gives how many bytes it took: none, unless they are valid and, where words count, each wide character is visible.
  size_t scan_wide(const Window& window, std::string_view text) {
    if (!utf8_) utf8_ = process_.utf8();
    if (options_.longest || !*utf8_) return 0;
    const WindowCharacters whole(window);
    charge(price::kItem + (options_.words ? static_cast<int64_t>(count_bits(whole.leads)) : 0));
    if (options_.words && whole.size > 0) {
      const uint64_t visible = window.between('!', '~') | whole.wide;
      if ((visible | spaces_in(window)) != window.present()) return 0;
      for (uint64_t leads = whole.leads; leads != 0; leads &= leads - 1) {
        if (!is_visible(text.data() + std::countr_zero(leads))) return 0;
      }
      count_words(visible & first_bits(whole.size), whole.size);
    }
    counts_.characters += whole.count;
    return whole.size;
  }

  // Of a valid character of two or three bytes.
  bool is_visible(const char* character) {
    const size_t length = (character[0] & 0x20) != 0 ? 3 : 2;
    const uint32_t key = (character[0] & 0x3F) << 12 | (character[1] & 0x3F) << 6 | (character[length - 1] & 0x3F);
    if (known_visible_.empty()) known_visible_.resize(kRemembered);
    uint32_t& known = known_visible_[(key * 0x9E3779B1 >> 16) % kRemembered];
    if (known == key) return true;
    owe(2 * price::kItem);
    const char32_t code = decode_multibyte({character, length}).code;
    if (in_class(code, CharClass::Print) && !in_class(code, CharClass::Space) && !is_no_break_space(code)) known = key;
    return known == key;
  }

  // What cannot be printed neither starts a word nor ends one.
  void take(char32_t code) {
    if (code >= '\t' && code <= '\r') {
      in_word_ = false;
      if (code == '\t') column_ += 8 - column_ % 8;
      else if (code != '\v') column_ = 0;
    } else if (code < 0x80 ? code >= ' ' && code != 0x7F : in_class(code, CharClass::Print)) {
      const bool visible = code < 0x80 ? code != ' ' : !in_class(code, CharClass::Space) && !is_no_break_space(code);
      counts_.words += visible && !in_word_ ? 1 : 0;
      in_word_ = visible;
      if (options_.longest) column_ += static_cast<uint64_t>(display_width(code));
    }
    counts_.longest = std::max(counts_.longest, column_);
  }

  static constexpr size_t kRemembered = 1 << 10;

  Process& process_;
  const WcOptions& options_;
  Counts counts_;
  std::optional<bool> utf8_;
  Vector<uint32_t> known_visible_;
  uint64_t column_ = 0;
  bool in_word_ = false;
};

// Wide enough for the bytes of all the files; 7 if one has no size.
size_t column_width(Process& process, Operands paths) {
  uint64_t total = 0;
  size_t least = 1;
  for (const std::string_view path : paths) {
    const Stream* input = process.descriptors[0];
    const Result<Stat> stat = path != "-"        ? process.files.stat(path)
                              : input != nullptr ? Result<Stat>(input->stat())
                                                 : Errno::BadDescriptor;
    if (stat && stat->is_regular()) total += stat->size;
    else if (stat) least = 7;
  }
  return std::max(least, Decimal(static_cast<int64_t>(total)).view().size());
}

void print_counts(Writer& out, const WcOptions& options, const Counts& counts, size_t width, std::string_view name) {
  bool first = true;
  const auto column = [&](bool wanted, uint64_t count) {
    if (!wanted) return;
    if (!std::exchange(first, false)) out.put(' ');
    write_padded(out, Decimal(static_cast<int64_t>(count)), width);
  };
  column(options.lines, counts.lines);
  column(options.words, counts.words);
  column(options.characters, counts.characters);
  column(options.bytes, counts.bytes);
  column(options.longest, counts.longest);
  if (!name.empty()) out.put(' ');
  if (contains(name, '\n')) out.line(in_shell_quotes(name));
  else out.line(name);
}

Status run_wc(Process& process, WcOptions& options, Operands paths) {
  if (options.columns() == 0) options.lines = options.words = options.bytes = true;
  NameList list;
  if (options.names_from) {
    if (!list.read(process, *options.names_from, paths) || list.names.empty()) return process.status();
    paths = list.names;
  }
  const bool unaligned = (options.columns() == 1 && paths.size() <= 1) ||
                         (options.names_from == "-" && !process.descriptors[0]->stat().is_regular());
  const size_t width = unaligned ? 1 : column_width(process, or_standard_input(paths));
  Counts total;
  for (const std::string_view path : or_standard_input(paths)) {
    Result<Reader> input = process.open_reader(path);
    const Counts counts = input ? Counter(process, options).count(*input) : Counts();
    if (const Errno error = input ? input->error() : input.error(); failed(error)) process.report(path, error);
    if (!input && input.error() != Errno::IsDirectory) continue;
    print_counts(process.out(), options, counts, width, paths.empty() ? "" : path);
    total = {total.lines + counts.lines, total.words + counts.words, total.characters + counts.characters,
             total.bytes + counts.bytes, std::max(total.longest, counts.longest)};
  }
  if (paths.size() > 1) print_counts(process.out(), options, total, width, "total");
  return process.status();
}

}  // namespace

extern constexpr Utility kWc = utility<run_wc, kWcOptions>("wc", "[FILE]...", "count lines, words and bytes");

}  // namespace fuelsh
