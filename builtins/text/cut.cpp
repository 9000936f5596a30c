#include "builtins/text/common.h"
#include "builtins/text/positions.h"
#include "builtins/text/scan.h"

namespace fuelsh {
namespace {

struct CutOptions {
  OptionValue list;
  OptionValue delimiter;
  OptionValue output_delimiter;
  bool fields = false;
  bool complement = false;
  bool only_delimited = false;
  bool zero = false;
};

template <bool Fields>
bool set_list(CutOptions& options, Process& process, std::string_view list) {
  const bool first = !options.list;
  if (!first) usage_error(process, "only one list may be specified");
  options.list = list;
  options.fields = Fields;
  return first;
}

constexpr Option<CutOptions> kCutOptions[] = {
    {'d', "delimiter", &CutOptions::delimiter, "BYTE", "what separates fields, if not a tab"},
    {'f', "fields", set_list<true>, "LIST", "keep these fields, as in 1,3-5,8-"},
    {'b', "bytes", set_list<false>, "LIST", "keep these bytes"},
    {'c', "characters", set_list<false>, "LIST", "the same as -b"},
    {'n', "", kNoEffect},
    {0, "complement", &CutOptions::complement, "keep what is not listed"},
    {'s', "only-delimited", &CutOptions::only_delimited, "drop lines that have no delimiter"},
    {0, "output-delimiter", &CutOptions::output_delimiter, "STRING", "put STRING between the parts kept"},
    {'z', "zero-terminated", &CutOptions::zero, kZeroHelp},
};

// Steps through the delimiters of one line. The text must end with a newline.
class FieldCursor {
 public:
  FieldCursor(const char* line, const char* end, char delimiter, char newline)
      : window_(line), end_(end), delimiter_(delimiter), newline_(newline) {
    load();
  }

  // The next delimiter, or null at the end of the line.
  const char* next() {
    while (delimiters_ == 0) {
      if (newlines_ != 0) return nullptr;
      window_ += Window::kSize;
      load();
    }
    const char* found = window_ + std::countr_zero(delimiters_);
    delimiters_ &= delimiters_ - 1;
    return found;
  }

  const char* line_end() {
    while (newlines_ == 0) {
      window_ += Window::kSize;
      newlines_ = Window(window_, end_).equal(newline_);
    }
    delimiters_ = 0;
    return window_ + std::countr_zero(newlines_);
  }

 private:
  [[gnu::always_inline]] void load() {
    const Window window(window_, end_);
    newlines_ = window.equal(newline_);
    delimiters_ = window.equal(delimiter_) & (newlines_ - 1) & ~newlines_;
  }

  const char* window_;
  const char* end_;
  uint64_t delimiters_ = 0;
  uint64_t newlines_ = 0;
  char delimiter_;
  char newline_;
};

class Cutter {
 public:
  Cutter(const CutOptions& options, Positions positions, Writer& out)
      : options_(options), positions_(std::move(positions)), out_(out), newline_(line_end(options.zero)) {
    if (options.delimiter) delimiter_ = options.delimiter->empty() ? '\0' : options.delimiter->front();
    if (options.output_delimiter) joiner_ = options.output_delimiter->empty() ? kNulByte : *options.output_delimiter;
    else if (options.fields) joiner_ = {&delimiter_, 1};
  }

  void run(Reader& input) {
    if (options_.fields && delimiter_ == newline_) return cut_lines_as_fields(input);
    while (!failed(out_.error())) {
      const Bytes block = whole_lines(input, newline_);
      if (block.empty()) break;
      if (options_.fields) cut_fields(block);
      else split_lines(block, newline_, [this](std::string_view line) { cut_bytes(line); });
    }
  }

 private:
  void cut_bytes(std::string_view line) {
    charge(price::kStep);
    for (const PositionRange& range : positions_) {
      if (range.first > line.size()) break;
      owe(2 * price::kStep);
      if (&range != positions_.data()) out_.write(joiner_);
      out_.write(line.substr(range.first - 1, range.last - range.first + 1));
    }
    out_.put(newline_);
  }

  // Cuts with the input's own delimiter, so that the output is no longer than the block and neighbours copy as one.
  void cut_fields(std::string_view block) {
    charge_bytes(block.size(), price::kScan);
    const bool rejoins = joiner_ != std::string_view(&delimiter_, 1);
    if (rejoins) scratch_.resize(block.size() + kOvercopy);
    char* const start = rejoins ? scratch_.data() : out_.reserve(block.size() + kOvercopy);
    char* next = start;
    const char* end = block.data() + block.size();
    uint64_t steps = 0;
    for (const char* line = block.data(); line < end;) line = cut_line(line, end, next, steps) + 1;
    if (rejoins) write_rejoined({start, static_cast<size_t>(next - start)});
    else out_.commit(next);
    charge(static_cast<int64_t>(steps / 2));
  }

  // Gives the end of the line.
  const char* cut_line(const char* line, const char* end, char*& next, uint64_t& steps) const {
    const char delimiter = delimiter_;
    FieldCursor cursor(line, end, delimiter, newline_);
    const char* from = line;           // where field number `field` starts
    const char* stop = cursor.next();  // and where it stops, unless it is the last
    uint64_t field = 1;
    char* const first = next;
    if (stop == nullptr) {
      ++steps;
      if (options_.only_delimited) return cursor.line_end();
      next = copy(line, cursor.line_end() + 1, end, next);
      return cursor.line_end();
    }
    for (const PositionRange range : positions_) {
      for (; field < range.first && stop != nullptr; ++field) from = std::exchange(stop, cursor.next()) + 1;
      if (field < range.first) break;
      if (range.last == PositionRange::kOpen) stop = nullptr;
      for (; field < range.last && stop != nullptr; ++field) stop = cursor.next();
      next = copy(from, stop != nullptr ? stop : cursor.line_end(), end, next);
      *next++ = delimiter;
    }
    if (next == first) ++next;
    next[-1] = newline_;
    steps += field + 4;
    return cursor.line_end();
  }

  static char* copy(const char* from, const char* to, const char* end, char* next) {
    const auto size = static_cast<size_t>(to - from);
    if (size <= kOvercopy && static_cast<size_t>(end - from) >= kOvercopy) std::memcpy(next, from, kOvercopy);
    else std::memcpy(next, from, size);
    return next + size;
  }

  void write_rejoined(std::string_view text) {
    size_t used = 0;
    split_lines(text, delimiter_, [&](std::string_view part) {
      charge(price::kItem);
      out_.write(part);
      out_.write(joiner_);
      used += part.size() + 1;
    });
    out_.write(text.substr(used));
  }

  // With -d $'\n' the whole input is one record.
  void cut_lines_as_fields(Reader& input) {
    auto range = positions_.begin();
    bool printed = false;
    uint64_t field = 0;
    for (std::string_view line; input.line(line, newline_);) {
      if (++field == 1 && !input.terminated()) return options_.only_delimited ? void() : out_.line(line, newline_);
      if (range != positions_.end() && field > range->last) ++range;
      if (range == positions_.end() || field < range->first) continue;
      if (std::exchange(printed, true)) out_.write(joiner_);
      out_.write(line);
    }
    if (field > 0) out_.put(newline_);
  }

  static constexpr size_t kOvercopy = 32;

  const CutOptions& options_;
  const Positions positions_;
  Writer& out_;
  const char newline_;
  char delimiter_ = '\t';
  std::string_view joiner_;
  String scratch_;
};

Status run_cut(Process& process, const CutOptions& options, Operands paths) {
  if (options.delimiter && options.delimiter->size() > 1)
    return usage_error(process, "the delimiter must be a single character");
  if (!options.list) return usage_error(process, "you must specify a list of bytes, characters, or fields");
  if (options.delimiter && !options.fields)
    return usage_error(process, "an input delimiter may be specified only when operating on fields");
  if (options.only_delimited && !options.fields)
    return usage_error(process, "suppressing non-delimited lines makes sense\n\tonly when operating on fields");
  std::optional<Positions> positions = parse_positions(process, *options.list, options.fields);
  if (!positions) return process.status();
  Cutter cutter(options, options.complement ? complement_of(*positions) : std::move(*positions), process.out());
  for_each_input(process, paths, [&](Reader& input, std::string_view /*path*/) { cutter.run(input); });
  return process.status();
}

}  // namespace

extern constexpr Utility kCut =
    utility<run_cut, kCutOptions>("cut", "[FILE]...", "keep chosen fields or bytes of each line");

}  // namespace fuelsh
