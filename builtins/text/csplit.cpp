#include <algorithm>

#include "builtins/support/directive.h"
#include "builtins/text/common.h"
#include "builtins/text/scan.h"

namespace fuelsh {
namespace {

struct CsplitOptions {
  OptionValue prefix;
  OptionValue format;
  uint64_t digits = 2;
  bool keep = false;
  bool quiet = false;
  bool drop_empty = false;
  bool drop_matched = false;
};

bool set_digits(CsplitOptions& options, Process& process, std::string_view text) {
  return read_count(process, text, "invalid number", 0, options.digits);
}

constexpr Option<CsplitOptions> kCsplitOptions[] = {
    {'f', "prefix", &CsplitOptions::prefix, "TEXT", "start names with TEXT, not xx"},
    {'b', "suffix-format", &CsplitOptions::format, "FORMAT", "end names as printf would with FORMAT, not %02d"},
    {'n', "digits", set_digits, "N", "number names with N digits"},
    {'k', "keep-files", &CsplitOptions::keep, "keep the pieces after an error"},
    {'s', "quiet", &CsplitOptions::quiet, "do not print the size of each piece"},
    {'q', "silent", &CsplitOptions::quiet, "the same as --quiet"},
    {'z', "elide-empty-files", &CsplitOptions::drop_empty, "make no empty pieces"},
    {0, "suppress-matched", &CsplitOptions::drop_matched, "leave out the lines at which it cuts"},
};

// One printf conversion of a piece's number, and the text around it.
class Suffix {
 public:
  // Gives a message if the format is bad.
  String parse(std::string_view format) {
    const String problem = format_.parse(format, "diuoxX");
    return problem.empty() ? problem : formatted("suffix format {}", problem);
  }

  String render(uint64_t number) const {
    // A name that is too long is too long by any amount.
    constexpr int kTooLong = Files::kLongestPath + 1;
    Directive directive = format_.directive;
    directive.width = std::min<size_t>(directive.width, kTooLong);
    directive.precision = std::min(directive.precision, kTooLong);
    StringSink name{format_.before};
    directive.write_integer(name, number);
    return name.text + format_.after;
  }

 private:
  SingleFormat format_;
};

struct Cut {
  static constexpr uint64_t kForever = UINT64_MAX;

  std::string_view text;
  Ref<Regex> regex;
  int64_t number = 0;  // the line, or the offset from the match
  uint64_t repeats = 0;
  bool skips = false;
};

bool parse_cut(Process& process, std::string_view text, int64_t& last_line, Cut& cut) {
  cut.text = text;
  if (!text.starts_with('/') && !text.starts_with('%')) {
    cut.number = static_cast<int64_t>(parse_count(text).value_or(0));
    if (!parse_count(text)) process.fail("{}: invalid pattern", quoted(process, text));
    else if (cut.number == 0) process.fail("{}: line number must be greater than zero", text);
    else if (cut.number < last_line)
      process.fail("line number {} is smaller than preceding line number, {}", quoted(process, text), last_line);
    else if (cut.number == last_line)
      process.warn("warning: line number {} is the same as preceding line number", quoted(process, text));
    last_line = cut.number;
    return process.status() == 0;
  }
  const size_t close = text.rfind(text[0]);
  const std::optional<int64_t> offset = close + 1 == text.size() ? 0 : parse_integer(text.substr(close + 1));
  if (close == 0) process.fail("{}: closing delimiter '{}' missing", text, text[0]);
  else if (!offset) process.fail("{}: integer expected after delimiter", quoted(process, text));
  else cut.regex = compile_or_report(process, text.substr(1, close - 1), RegexSyntax::Basic);
  cut.number = std::clamp<int64_t>(offset.value_or(0), INT64_MIN / 2, INT64_MAX / 2);
  cut.skips = text[0] == '%';
  return process.status() == 0;
}

bool parse_cuts(Process& process, Operands words, Vector<Cut>& cuts) {
  int64_t last_line = 0;
  for (size_t at = 0; at < words.size(); ++at) {
    if (!parse_cut(process, words[at], last_line, cuts.emplace_back())) return false;
    if (at + 1 == words.size() || !words[at + 1].starts_with('{')) continue;
    const std::string_view word = words[++at];
    const std::optional<uint64_t> repeats = word == "{*}"         ? Cut::kForever
                                            : word.ends_with('}') ? parse_count(word.substr(1, word.size() - 2))
                                                                  : std::nullopt;
    if (!repeats) {
      process.fail("{}: integer required between '{{' and '}}'", quoted(process, word));
      return false;
    }
    cuts.back().repeats = *repeats;
  }
  return true;
}

class Splitter {
 public:
  Splitter(Process& process, const CsplitOptions& options, const Suffix& suffix, Bytes whole)
      : process_(process), options_(options), suffix_(suffix), whole_(std::move(whole)) {
    starts_.push_back(0);
    split_lines(whole_, '\n', [&](std::string_view line) {
      charge(price::kItem);
      starts_.push_back(starts_.back() + line.size() + 1);
    });
    if (starts_.back() < whole_.size()) starts_.push_back(whole_.size());
    count_ = static_cast<int64_t>(starts_.size()) - 1;
  }

  void run(const Vector<Cut>& cuts) {
    bool more = true;
    for (const Cut& cut : cuts) {
      for (uint64_t repeat = 0; more && repeat <= cut.repeats; ++repeat) {
        charge(price::kItem);
        more = (cut.regex ? cut_at_match(cut, repeat) : cut_at_line(cut, repeat)) && process_.status() == 0;
      }
    }
    if (more) emit_until(count_);
    if (process_.status() == 0 || options_.keep) return;
    for (uint64_t number = 0; number < made_; ++number) process_.files.unlink(name_of(number));
  }

 private:
  String name_of(uint64_t number) const {
    return formatted("{}{}", options_.prefix.value_or("xx"), suffix_.render(number));
  }
  Bytes lines(int64_t from, int64_t to) const {
    const size_t start = starts_[static_cast<size_t>(from)];
    return whole_.slice(start, starts_[static_cast<size_t>(to)] - start);
  }

  void emit_until(int64_t end, bool skip = false) {
    end = std::clamp(end, next_, count_);
    const Bytes piece = lines(next_, end);
    next_ = end;
    if (skip || (piece.empty() && options_.drop_empty)) return;
    charge(20 * price::kItem);
    const String name = name_of(made_);
    Result<Ref<Stream>> file = process_.open(name, Open::Truncate);
    if (const Errno error = file ? (*file)->write(piece) : file.error(); failed(error)) {
      process_.report(name, error);
      return;
    }
    ++made_;
    if (!options_.quiet) process_.out().print("{}\n", piece.size());
  }

  bool give_up(const Cut& cut, std::string_view why, uint64_t repeat, int64_t end) {
    process_.fail("{}: {}{}", quoted(process_, cut.text), why,
                  repeat > 0 ? formatted(" on repetition {}", repeat) : "");
    emit_until(end, cut.skips);
    return false;
  }

  void drop_matched() {
    if (options_.drop_matched && next_ < count_) ++next_;
    searched_ = std::max(searched_, next_);
  }

  bool cut_at_line(const Cut& cut, uint64_t repeat) {
    const int64_t end = std::min(cut.number, count_ + 2) * static_cast<int64_t>(repeat + 1) - 1;
    if (end > count_ || next_ == count_ || (end == count_ && !options_.drop_matched))
      return give_up(cut, "line number out of range", repeat, end);
    emit_until(end);
    drop_matched();
    return true;
  }

  bool cut_at_match(const Cut& cut, uint64_t repeat) {
    for (; searched_ < count_; ++searched_) {
      charge(price::kItem);
      Bytes line = lines(searched_, searched_ + 1);
      if (line.view().ends_with('\n')) line.remove_suffix(1);
      if (!cut.regex->matches(line)) continue;
      const int64_t end = searched_ + cut.number;
      if (end < next_ || end > count_) return give_up(cut, "line number out of range", 0, end);
      emit_until(end, cut.skips);
      searched_ = std::max(searched_, end) + 1;
      drop_matched();
      return true;
    }
    if (cut.repeats != Cut::kForever) return give_up(cut, "match not found", repeat, count_);
    emit_until(count_, cut.skips);
    return false;
  }

  Process& process_;
  const CsplitOptions& options_;
  const Suffix& suffix_;
  Bytes whole_;
  Vector<size_t> starts_;  // of each line, and of the end
  int64_t count_ = 0;
  int64_t next_ = 0;      // the first line that is in no piece yet
  int64_t searched_ = 0;  // the first line that may match
  uint64_t made_ = 0;
};

Status run_csplit(Process& process, const CsplitOptions& options, Operands operands) {
  if (operands.size() < 2 && !has_two_operands(process, operands)) return process.status();
  Suffix suffix;
  const String problem = suffix.parse(options.format ? String(*options.format) : formatted("%0{}d", options.digits));
  if (!problem.empty()) return process.fail("{}", problem);
  std::optional<Reader> input = open_for_reading(process, operands[0]);
  Vector<Cut> cuts;
  if (!input || !parse_cuts(process, operands.subspan(1), cuts)) return process.status();
  Bytes whole = input->all();
  check_input(process, *input, operands[0]);
  if (process.status() == 0) Splitter(process, options, suffix, std::move(whole)).run(cuts);
  return process.status();
}

}  // namespace

extern constexpr Utility kCsplit =
    utility<run_csplit, kCsplitOptions>("csplit", "FILE (LINE | /REGEX/[OFFSET] | %REGEX%[OFFSET] | {COUNT} | {*})...",
                                        "cut a file into pieces at chosen lines");

}  // namespace fuelsh
