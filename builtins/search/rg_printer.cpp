#include "builtins/search/rg_printer.h"

#include <algorithm>

namespace fuelsh {
namespace {

using Mode = RgOptions::Mode;

void skip_byte_order_mark(Reader& input) {
  Bytes first = input.chunk();
  if (first.view().starts_with("\xEF\xBB\xBF")) first.remove_prefix(3);
  input.put_back(first);
}

}  // namespace

RgPrinter::RgPrinter(Process& process, const Regex& regex, const RgOptions& options, bool show_names)
    : statistics_(options.stats ? std::make_optional<RgStatistics>(process.out()) : std::nullopt),
      out_(statistics_ ? statistics_->out : process.out()),
      regex_(regex),
      options_(options),
      show_names_(show_names),
      json_(out_, options),
      groups_(options.replacement ? regex.group_count() + 1 : 1) {}

bool RgPrinter::search(Reader& input, std::string_view name, bool named) {
  name_ = name;
  searches_binary_ = named || options_.binary;
  file_shown_ = false;
  match_count_ = 0;
  bytes_searched_ = 0;
  skip_byte_order_mark(input);
  nul_offset_ = options_.as_text ? kNowhere : peek_for_nul(input);
  const int64_t lines = search_lines(input, regex_, options_, *this);
  if (options_.json) json_.end_file(bytes_searched_, nul_offset_);
  const bool found = conclude(lines);
  if (statistics_) statistics_->end_file(lines, bytes_searched_);
  return found;
}

bool RgPrinter::conclude(int64_t lines) {
  const bool binary = nul_offset_ != kNowhere;
  if (binary && !searches_binary_ && lines == 0) return false;
  const bool found = (lines > 0) != (options_.mode == Mode::FilesWithout);
  if (options_.quiet || options_.json) return found;
  if (options_.mode == Mode::FilesWith || options_.mode == Mode::FilesWithout) {
    if (found) write_name(name_, "\n");
  } else if (options_.mode != Mode::Lines && (found || options_.include_zero)) {
    if (show_names_) write_name(name_, ":");
    out_.write(Decimal(match_count_));
    out_.write(options_.crlf ? "\r\n" : "\n");
  } else if (binary && found) {
    if (show_names_) write_name(name_, ": ");
    out_.print("{} (found \"\\0\" byte around offset {})\n",
               searches_binary_ ? "binary file matches" : "WARNING: stopped searching binary file after match",
               nul_offset_);
  }
  return found;
}

bool RgPrinter::begin_block(Bytes& block, uint64_t offset) {
  if (!options_.as_text && nul_offset_ == kNowhere && contains(block, '\0'))
    nul_offset_ = offset + block.view().find('\0');
  if (nul_offset_ != kNowhere && searches_binary_) turn_nuls_into_newlines(block);
  bytes_searched_ = offset + block.size();
  block_end_ = block.view().data() + block.size();
  return (nul_offset_ == kNowhere || searches_binary_) && !failed(out_.error());
}

bool RgPrinter::show(const FoundLine& line) {
  const bool wants_only_one = options_.quiet || options_.mode == Mode::FilesWith || options_.mode == Mode::FilesWithout;
  if (wants_only_one && !statistics_) return false;
  // A match across lines may take the last one's newline.
  const bool with_newline = options_.whole_input && line.text.data() + line.text.size() != block_end_;
  const std::string_view subject(line.text.data(), line.text.size() + size_t{with_newline});
  const bool matching = line.selected != options_.invert;
  if (statistics_ && matching && line.selected) {
    find_matches(subject);
    statistics_->matches += matches_.size();
  }
  if (wants_only_one) return true;
  if (options_.mode != Mode::Lines) {
    const bool each = matching && (options_.mode == Mode::CountMatches || options_.whole_input);
    if (each) find_matches(subject);
    match_count_ += each ? std::max<int64_t>(static_cast<int64_t>(matches_.size()), 1) : 1;
    return true;
  }
  if (options_.json) {
    show_as_json(line, subject);
    return true;
  }
  if (nul_offset_ != kNowhere) return !line.selected;
  write_separator(line);
  matches_.clear();
  const bool needs_matches = options_.only_matching || options_.replacement || options_.columns || options_.colour;
  const std::string_view text = matching && needs_matches ? find_matches(subject) : subject;
  if (matches_.empty() || !(options_.only_matching || options_.vimgrep)) {
    write_lines(line, text, {0, text.size()}, matches_.empty() ? 0 : matches_[0].begin + 1);
  } else {
    for (const RegexSpan match : matches_) {
      write_lines(line, text, options_.only_matching ? match : RegexSpan{0, text.size()}, match.begin + 1);
    }
  }
  if (options_.line_buffered) out_.flush();
  return true;
}

void RgPrinter::show_as_json(const FoundLine& line, std::string_view subject) {
  matches_.clear();
  if (line.selected != options_.invert) find_matches(subject);
  const bool ended = line.text.data() + line.text.size() != block_end_;
  json_.line(name_, line, {line.text.data(), line.text.size() + size_t{ended}}, matches_);
  if (options_.line_buffered) out_.flush();
}

void RgPrinter::finish() {
  if (options_.json) json_.summary();
  if (statistics_) statistics_->report(options_.mode == Mode::Lines);
}

void RgPrinter::write_separator(const FoundLine& line) {
  const bool first = !std::exchange(file_shown_, true);
  const bool follows = std::exchange(any_shown_, true);
  const bool has_context = (options_.before > 0 || options_.after > 0) && !options_.passthru;
  if (first && options_.heading) {
    if (follows) out_.put('\n');
    if (show_names_) write_name(name_, "\n");
  } else if (follows && line.after_gap && has_context && options_.context_separator) {
    out_.line(*options_.context_separator, options_.delimiter);
  }
}

std::string_view RgPrinter::find_matches(std::string_view text) {
  matches_.clear();
  replaced_.clear();
  size_t copied = 0;
  for_each_match(regex_, text, groups_, options_.unicode, [&](RegexSpan match) {
    if (match.begin < copied || match.end < match.begin) return;
    if (!options_.replacement) return matches_.push_back(match);
    replaced_ += text.substr(copied, match.begin - copied);
    const size_t begin = replaced_.size();
    append_replacement(text);
    matches_.push_back({begin, replaced_.size()});
    copied = match.end;
  });
  return options_.replacement ? replaced_ += text.substr(copied) : text;
}

size_t RgPrinter::group_named(std::string_view name) const {
  if (all_digits(name)) return static_cast<size_t>(parse_integer(name).value_or(-1));
  for (size_t group = 1; group < groups_.size(); ++group) {
    charge(price::kItem);
    if (regex_.group_name(group) == name) return group;
  }
  return kNowhere;
}

// $1, ${1}, $name and ${name} stand for groups, and $$ for a dollar.
void RgPrinter::append_replacement(std::string_view text) {
  std::string_view rest = options_.replacement.value_or("");
  charge_bytes(rest.size(), price::kHeavy);
  for (size_t dollar = rest.find('$'); dollar != kNowhere; dollar = rest.find('$')) {
    replaced_ += rest.substr(0, dollar);
    rest.remove_prefix(dollar + 1);
    const size_t brace = rest.starts_with('{') ? 1 : 0;
    size_t end = brace;
    while (end < rest.size() && is_name_char(rest[end])) ++end;
    if (end == brace || (brace > 0 && !rest.substr(end).starts_with('}'))) {
      replaced_ += '$';
      if (rest.starts_with('$')) rest.remove_prefix(1);
      continue;
    }
    const size_t group = group_named(rest.substr(brace, end - brace));
    const std::string_view value = group < groups_.size() ? groups_[group].of(text) : "";
    charge_bytes(value.size(), price::kCopy);
    replaced_ += value;
    rest.remove_prefix(end + brace);
  }
  replaced_ += rest;
}

// A part is several lines only after a match across them.
void RgPrinter::write_lines(const FoundLine& line, std::string_view text, RegexSpan part, size_t column) {
  const bool split = options_.whole_input;
  int64_t number = line.number + (split && options_.numbered ? count_occurrences(text.substr(0, part.begin), '\n') : 0);
  do {
    const size_t end = split ? std::min(text.find('\n', part.begin), part.end) : part.end;
    write_head(line, number++, column, line.offset + part.begin);
    write_text(text, {part.begin, end}, line.selected);
    const bool own_ending = !options_.only_matching && line.text.data() + line.text.size() != block_end_;
    if (options_.crlf && !own_ending && !text.substr(0, end).ends_with('\r')) out_.put('\r');
    out_.put(options_.delimiter);
    part.begin = end + 1;
  } while (part.begin < part.end);
}

void RgPrinter::write_head(const FoundLine& line, int64_t number, size_t column, uint64_t offset) {
  const std::string_view separator =
      (line.selected ? options_.match_field_separator : options_.context_field_separator).value_or("");
  const auto field = [&](std::string_view paint, uint64_t value) {
    write_painted(paint, Decimal(static_cast<int64_t>(value)));
    out_.write(separator);
  };
  charge(2 * price::kItem);
  if (show_names_ && !options_.heading) write_name(name_, separator);
  if (options_.numbered) field("\33[32m", number);
  if (options_.columns && column > 0) field("", column);
  if (options_.byte_offsets) field("", offset);
}

void RgPrinter::write_text(std::string_view text, RegexSpan part, bool selected) {
  while (options_.trim && part.begin < part.end && is_space(text[part.begin])) ++part.begin;
  if (options_.widest > 0 &&
      part.end - part.begin + size_t{!options_.only_matching} > static_cast<size_t>(options_.widest)) {
    if (!selected) return out_.write("[Omitted long context line]");
    if (matches_.empty() || options_.only_matching) return out_.write("[Omitted long matching line]");
    return out_.print("[Omitted long line with {} matches]", matches_.size());
  }
  const auto first = std::ranges::upper_bound(matches_, part.begin, {}, &RegexSpan::end);
  for (auto match = first; options_.colour && match != matches_.end() && match->begin < part.end; ++match) {
    const RegexSpan shown{std::max(match->begin, part.begin), std::min(match->end, part.end)};
    out_.write(RegexSpan{part.begin, shown.begin}.of(text));
    if (shown.end > shown.begin) write_painted("\33[1m\33[31m", shown.of(text));
    part.begin = shown.end;
  }
  out_.write(part.of(text));
}

void RgPrinter::write_name(std::string_view name, std::string_view separator) {
  write_painted("\33[35m", name);
  out_.write(options_.nul_after_name ? std::string_view("\0", 1) : separator);
}

void RgPrinter::write_painted(std::string_view paint, std::string_view text) {
  if (!options_.colour) return out_.write(text);
  charge(4 * price::kItem);
  out_.print("\33[0m{}{}\33[0m", paint, text);
}

}  // namespace fuelsh
