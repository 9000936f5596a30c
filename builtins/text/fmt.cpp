#include "builtins/support/old_forms.h"
#include "builtins/text/common.h"
#include "builtins/text/paragraph.h"

namespace fuelsh {
namespace {

struct FmtOptions {
  bool crown = false;
  bool tagged = false;
  bool split_only = false;
  bool uniform = false;
  OptionValue prefix;
  OptionValue width;
  OptionValue goal;
};

// -72 is a width only as the first argument.
size_t respell_width(Process& /*process*/, Operands arguments, size_t at, Vector<String>& words) {
  const std::string_view word = arguments[at];
  if (at > 0 || word.size() < 2 || word[0] != '-' || !is_digit(word[1])) return 0;
  words.push_back(formatted("-w{}", word.substr(1)));
  return 1;
}

constexpr Option<FmtOptions> kFmtOptions[] = {
    {'w', "width", &FmtOptions::width, "N", "the widest line (75); also -N, as the first argument"},
    {'g', "goal", &FmtOptions::goal, "N", "the width to aim at (93% of the widest)"},
    {'c', "crown-margin", &FmtOptions::crown, "indent as a paragraph's first two lines do"},
    {'t', "tagged-paragraph", &FmtOptions::tagged, "as -c, where the two differ"},
    {'p', "prefix", &FmtOptions::prefix, "STRING", "refill only lines that start with STRING"},
    {'s', "split-only", &FmtOptions::split_only, "break long lines, but do not join short ones"},
    {'u', "uniform-spacing", &FmtOptions::uniform, "one space between words, and two between sentences"},
};

// Finds the paragraphs of one input.
class Formatter {
 public:
  Formatter(const FmtOptions& options, LineWidths widths, Reader& input, Writer& out)
      : options_(options), input_(input), out_(out), paragraph_(out, widths) {
    std::string_view prefix = options.prefix.value_or("");
    for (; prefix.starts_with(' '); prefix.remove_prefix(1)) ++prefix_lead_;
    prefix_width_ = static_cast<int64_t>(prefix.size());
    while (prefix.ends_with(' ')) prefix.remove_suffix(1);
    paragraph_.prefix = prefix;
  }

  void run() {
    next_line();
    while (open_ && !failed(out_.error())) {
      if (has_words() && prefix_column_ >= prefix_lead_) fill_paragraph();
      else copy_line();
    }
  }

 private:
  void pass_blanks() {
    for (; !rest_.empty() && is_blank(rest_[0]); rest_.remove_prefix(1)) {
      paragraph_.use_tabs |= rest_[0] == '\t';
      column_ += rest_[0] == '\t' ? 8 - column_ % 8 : 1;
    }
  }

  // Reads as far as the first word.
  void next_line() {
    open_ = input_.line(rest_);
    charge_bytes(rest_.size(), kByteMachine);
    column_ = 0;
    pass_blanks();
    prefix_column_ = paragraph_.prefix.empty() ? std::min(prefix_lead_, column_) : column_;
    for (const char c : paragraph_.prefix) {
      if (!rest_.starts_with(c)) return;
      rest_.remove_prefix(1);
      ++column_;
    }
    pass_blanks();
  }

  bool has_words() const { return open_ && !rest_.empty() && column_ >= prefix_column_ + prefix_width_; }
  bool continues() const { return has_words() && prefix_column_ == paragraph_.prefix_column; }

  void copy_line() {
    if (column_ > prefix_column_ || !rest_.empty()) {
      paragraph_.write_gap(0, prefix_column_);
      const std::string_view matched = paragraph_.prefix.substr(0, static_cast<size_t>(column_ - prefix_column_));
      out_.write(matched);
      if (!rest_.empty()) paragraph_.write_gap(prefix_column_ + static_cast<int64_t>(matched.size()), column_);
    }
    out_.write(rest_);
    if (input_.terminated() || (rest_.empty() && column_ > prefix_column_)) out_.put('\n');
    next_line();
  }

  void take_words() {
    while (!rest_.empty()) {
      size_t size = 1;
      while (size < rest_.size() && !is_space(rest_[size])) ++size;
      const std::string_view word = rest_.substr(0, size);
      rest_.remove_prefix(size);
      const int64_t word_end = column_ += static_cast<int64_t>(size);
      pass_blanks();
      paragraph_.add(word, column_ - word_end, rest_.empty(), options_.uniform);
    }
    next_line();
  }

  void fill_paragraph() {
    paragraph_.prefix_column = prefix_column_;
    const int64_t first = paragraph_.first_indent = column_;
    int64_t& other = paragraph_.other_indent;
    const bool hangs = !options_.split_only && (options_.crown || options_.tagged);
    if (!hangs || options_.crown) other = first;
    take_words();
    if (hangs && continues() && (options_.crown || column_ != first)) other = column_;
    else if (hangs && !options_.crown && other == first) other = first == 0 ? 3 : 0;
    while (!options_.split_only && continues() && column_ == other) take_words();
    paragraph_.finish();
  }

  const FmtOptions& options_;
  Reader& input_;
  Writer& out_;
  Paragraph paragraph_;
  int64_t prefix_lead_ = 0;   // the blanks that the prefix starts with
  int64_t prefix_width_ = 0;  // without those, but with the blanks that it ends with
  std::string_view rest_;
  int64_t column_ = 0;
  int64_t prefix_column_ = 0;
  bool open_ = true;
};

bool read_width(Process& process, OptionValue text, uint64_t most, uint64_t& width) {
  if (!text) return true;
  if (read_count(process, *text, "invalid width", 0, width) && width > most) {
    process.fail("invalid width: {}: Numerical result out of range", quoted(process, *text));
  }
  return process.status() == 0;
}

Status run_fmt(Process& process, const FmtOptions& options, Operands paths) {
  uint64_t widest = 75;
  if (!read_width(process, options.width, 2500, widest)) return process.status();
  uint64_t goal = widest * 187 / 200;
  if (!read_width(process, options.goal, widest, goal)) return process.status();
  if (options.goal && !options.width) widest = goal + 10;
  for (const std::string_view path : or_standard_input(paths)) {
    std::optional<Reader> input = open_for_reading(process, path);
    if (!input) continue;
    Formatter(options, {static_cast<int64_t>(goal), static_cast<int64_t>(widest)}, *input, process.out()).run();
    check_input(process, *input, path);
  }
  return process.status();
}

}  // namespace

extern constexpr Utility kFmt =
    utility_with_old_forms<run_fmt, kFmtOptions, respell_width>("fmt", "[FILE]...", "refill paragraphs");

}  // namespace fuelsh
