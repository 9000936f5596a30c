#include "builtins/text/paragraph.h"

#include <algorithm>
#include <bit>

#include "runtime/base/text.h"

namespace fuelsh {
namespace {

// A longer paragraph is printed in parts.
constexpr size_t kMostWords = 998;
constexpr size_t kMostBytes = 5000;
constexpr int64_t kWordsInLine = 1024;  // a power of two above kMostWords
constexpr int64_t kWidest = 1 << 16;    // any wider line costs the same, so that no sum overflows

constexpr int64_t square(int64_t number) { return number * number; }
constexpr int64_t ragged_cost(int64_t columns) { return 50 * square(std::clamp(columns, -kWidest, kWidest)); }

template <char... Choices>
constexpr bool is_one_of(char c) {
  return ((c == Choices) || ...);
}

}  // namespace

void Paragraph::add(std::string_view text, int64_t gap, bool ends_line, bool uniform) {
  charge(price::kItem);
  if (words_.size() >= kMostWords) print_settled_part();
  while (!words_.empty() && text_.size() + text.size() > kMostBytes) print_settled_part();
  size_t end = text.size();
  while (end > 0 && is_one_of<')', ']', '\'', '"'>(text[end - 1])) --end;
  const bool stops = end > 0 && is_one_of<'.', '?', '!'>(text[end - 1]);
  const bool ends_sentence = stops && (ends_line || gap > 1);
  if (ends_line || uniform) gap = ends_sentence ? 2 : 1;
  const bool punctuated = text.back() > ' ' && text.back() <= '~' && !is_alnum(text.back());
  const int64_t column = words_.empty() ? 0 : words_.back().column + words_.back().size + words_.back().gap;
  words_.push_back({text_.size(), column, static_cast<int64_t>(text.size()), gap,
                    is_one_of<'(', '[', '\'', '`', '"'>(text[0]), punctuated, stops, ends_sentence});
  text_ += text;
}

void Paragraph::finish() {
  words_.back().stops = words_.back().ends_sentence = true;
  plan();
  print_until(words_.size());
  printed_width_ = 0;
}

// Breaks are good between sentences and after punctuation; bad after "Dr." or next to a sentence's first or last word.
int64_t Paragraph::break_cost(size_t word) const {
  int64_t cost = square(70);
  if (word > 0) {
    const Word& before = words_[word - 1];
    if (before.stops) cost += before.ends_sentence ? -square(50) : square(600);
    else if (before.punctuated) cost -= square(40);
    else if (word > 1 && words_[word - 2].ends_sentence) cost += square(200) / (before.size + 2);
  }
  if (words_[word].opens) return cost - square(40);
  return words_[word].ends_sentence ? cost + square(150) / (words_[word].size + 2) : cost;
}

void Paragraph::plan() {
  const size_t count = words_.size();
  for (size_t start = count; start-- > 0;) {
    Word& word = words_[start];
    int64_t width = (start == 0 ? first_indent : other_indent) + word.size;
    // The cost, and below it the number of words, so that the least is found without a branch.
    int64_t best = INT64_MAX;
    const auto consider = [&](size_t next, int64_t cost) {
      if (start == 0 && printed_width_ > 0) [[unlikely]]
        cost += ragged_cost(width - printed_width_);
      best = std::min(best, cost * kWordsInLine + static_cast<int64_t>(next - start));
    };
    size_t next = start + 1;
    for (; next < count; ++next) {
      const Word& after = words_[next];
      const int64_t near = std::min(width, kWidest);
      consider(next,
               after.cost + 100 * square(widths_.goal - near) + after.raggedness * square(near - after.line_width));
      width += words_[next - 1].gap + after.size;
      if (width >= widths_.widest) break;
    }
    if (next == count) consider(next, 0);
    word.next_line = start + static_cast<size_t>(best & (kWordsInLine - 1));
    const Word& last = words_[word.next_line - 1];
    word.line_width =
        std::min((start == 0 ? first_indent : other_indent) + last.column + last.size - word.column, kWidest);
    word.raggedness = word.next_line == count ? 0 : 50;
    word.cost = (best >> std::countr_zero(uint64_t{kWordsInLine})) + break_cost(start);
    charge(price::kItem + static_cast<int64_t>(next - start) * price::kStep);
  }
}

void Paragraph::write_gap(int64_t from_column, int64_t to_column) {
  const int64_t last_stop = to_column / 8 * 8;
  if (use_tabs && from_column + 1 < last_stop) {
    out_.fill(static_cast<size_t>(last_stop / 8 - from_column / 8), '\t');
    from_column = last_stop;
  }
  if (to_column == from_column + 1) out_.put(' ');
  else if (to_column > from_column) out_.fill(static_cast<size_t>(to_column - from_column), ' ');
}

void Paragraph::print_until(size_t end) {
  for (size_t start = 0; start < end; start = words_[start].next_line) {
    write_gap(0, prefix_column);
    out_.write(prefix);
    int64_t column = prefix_column + static_cast<int64_t>(prefix.size());
    int64_t target = std::max(column, start == 0 ? first_indent : other_indent);
    for (size_t at = start; at < words_[start].next_line; ++at) {
      write_gap(column, target);
      out_.write({text_.data() + words_[at].offset, static_cast<size_t>(words_[at].size)});
      column = target + words_[at].size;
      target = column + words_[at].gap;
    }
    out_.put('\n');
    printed_width_ = column;
  }
  const size_t used = end < words_.size() ? words_[end].offset : text_.size();
  text_.erase(0, used);
  words_.erase(words_.begin(), words_.begin() + static_cast<ptrdiff_t>(end));
  for (Word& word : words_) word.offset -= used;
}

// Stops before the cheapest line, with a slight taste for later ones.
void Paragraph::print_settled_part() {
  plan();
  size_t end = words_.size();
  int64_t cheapest = INT64_MAX / 2;
  for (size_t start = words_[0].next_line; start < words_.size(); start = words_[start].next_line) {
    const int64_t cost = words_[start].cost - cost_from(words_[start].next_line);
    if (cost < cheapest) end = start;
    cheapest = std::min(cheapest, cost) + square(3);
  }
  print_until(end);
}

}  // namespace fuelsh
