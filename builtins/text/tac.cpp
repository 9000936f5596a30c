#include "builtins/text/common.h"
#include "builtins/text/scan.h"
#include "runtime/base/platform.h"

namespace fuelsh {
namespace {

struct TacOptions {
  bool before = false;
  bool regex = false;
  OptionValue separator;
};

constexpr Option<TacOptions> kTacOptions[] = {
    {'b', "before", &TacOptions::before, "the separator starts a record, rather than ending one"},
    {'r', "regex", &TacOptions::regex, "the separator is a regular expression"},
    {'s', "separator", &TacOptions::separator, "STRING", "what separates records, if not a newline"},
};

// tac's expressions are Emacs's: basic ones, but for + and ?, which need no backslash.
String as_basic_regex(std::string_view pattern) {
  charge_bytes(pattern.size(), price::kByteLoop);
  String basic;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '[') {
      const size_t close = pattern.find(']', at + (pattern.substr(at).starts_with("[^") ? 3 : 2));
      const std::string_view bracket = pattern.substr(at, close == kNowhere ? close : close - at + 1);
      basic += bracket;
      at += bracket.size() - 1;
      continue;
    }
    const bool escaped = pattern[at] == '\\' && at + 1 < pattern.size();
    const char c = pattern[escaped ? ++at : at];
    if (contains("+?", c) ? !escaped : escaped && !contains("{}", c)) basic += '\\';
    basic += c;
  }
  return basic;
}

// The separator that starts last in `text`.
RegexSpan last_literal(std::string_view text, std::string_view separator) {
  for (size_t starts = text.size() - std::min(text.size(), separator.size() - 1); starts > 0;) {
    const char* found = platform::last_byte(text.data(), separator[0], starts);
    const size_t at = found != nullptr ? static_cast<size_t>(found - text.data()) : 0;
    charge(price::kItem + current_meter->fuel_for(starts - at + separator.size(), price::kScan));
    if (found != nullptr && text.substr(at).starts_with(separator)) return {at, at + separator.size()};
    starts = at;
  }
  return {};
}

RegexSpan last_match(std::string_view text, const Regex& regex) {
  RegexSpan last;
  for (size_t reach = 16, from = text.size(); from > 0 && !last.matched(); reach *= 2) {
    from = text.size() - std::min(text.size(), reach);
    RegexSpan match[1];
    for (size_t at = from; at < text.size() && regex.search(text, at, match) && match[0].begin < text.size();) {
      last = match[0];
      at = last.begin + 1;
    }
  }
  return last;
}

void write_backwards(Writer& out, std::string_view unprinted, std::string_view separator, const Regex* regex,
                     bool before) {
  for (std::string_view unsearched = unprinted; !unprinted.empty();) {
    const RegexSpan found = regex != nullptr ? last_match(unsearched, *regex) : last_literal(unsearched, separator);
    const size_t start = !found.matched() ? 0 : before ? found.begin : found.end;
    out.write(unprinted.substr(start));
    unprinted = unprinted.substr(0, start);
    unsearched = unsearched.substr(0, found.begin);
  }
}

// For records that end in one byte, such as lines.
void write_lines_backwards(Writer& out, std::string_view text, char delimiter) {
  charge_bytes(text.size(), price::kScan);
  size_t end = text.size();
  for (size_t window = text.size(); window > 0;) {
    const size_t size = std::min(window, Window::kSize);
    window -= size;
    uint64_t found = Window(text.data() + window, text.data() + window + size).equal(delimiter);
    charge(static_cast<int64_t>(count_bits(found)) * 2 * price::kStep);
    while (found != 0) {
      const auto past = static_cast<size_t>(std::bit_width(found));
      found ^= uint64_t{1} << (past - 1);
      out.write({text.data() + window + past, end - window - past});
      end = window + past;
    }
  }
  out.write(text.substr(0, end));
}

Status run_tac(Process& process, const TacOptions& options, Operands paths) {
  const std::string_view separator = options.separator == "" ? kNulByte : options.separator.value_or("\n");
  Ref<Regex> regex;
  if (options.regex) {
    if (options.separator == "") return process.fail("separator cannot be empty");
    regex = compile_or_report(process, as_basic_regex(separator), RegexSyntax::Basic);
    if (!regex) return process.status();
  }
  for (const std::string_view path : or_standard_input(paths)) {
    Result<Reader> input = process.open_reader(path);
    Vector<Bytes> blocks;
    const bool by_lines = !regex && !options.before && separator.size() == 1;
    while (input && !input->at_end()) blocks.push_back(by_lines ? input->lines(separator[0]) : input->all());
    if (input) check_input(process, *input, path);
    else if (input.error() == Errno::IsDirectory) process.fail("{}: read error: Invalid argument", path);
    else process.fail("failed to open '{}' for reading: {}", path, describe(input.error()));
    for (; !blocks.empty(); blocks.pop_back()) {
      if (by_lines) write_lines_backwards(process.out(), blocks.back(), separator[0]);
      else write_backwards(process.out(), blocks.back(), separator, regex.get(), options.before);
    }
  }
  return process.status();
}

}  // namespace

extern constexpr Utility kTac =
    utility<run_tac, kTacOptions>("tac", "[FILE]...", "print each file with its last line first");

}  // namespace fuelsh
