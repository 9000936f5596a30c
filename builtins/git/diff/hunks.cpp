#include "builtins/git/diff/hunks.h"

#include <algorithm>

#include "runtime/base/unicode.h"

namespace fuelsh::git {
namespace {

bool all_blank(const Lines& lines, Range range, Blanks blanks) {
  for (Line at = range.begin; at < range.end; ++at) {
    const View line = lines[static_cast<size_t>(at)];
    charge(price::kStep);
    if (blanks == Blanks::Exact ? line.size() > 1 : !trim_end(line).empty()) return false;
  }
  return true;
}

String shown_range(Range range) {
  return range.size() == 1 ? formatted("{}", range.end)
                           : formatted("{},{}", range.begin + (range.empty() ? 0 : 1), range.size());
}

}  // namespace

TextDiff::TextDiff(View old_text, View new_text, const HunkRules& rules, const Headings& headings)
    : before(split_lines(old_text)), after(split_lines(new_text)), rules_(rules), headings_(headings) {
  rules_.without_context = rules.context == 0 && !rules.whole_functions;
  edits_ = find_edits(before, after, rules_);
  for (Edit& edit : edits_)
    edit.ignored = rules.ignores_blank_lines && all_blank(before, edit.side[0], rules.blanks) &&
                   all_blank(after, edit.side[1], rules.blanks);
  for (size_t first = 0; first < edits_.size();) {
    // Ignored edits are shown only where they lie in the context of one that is not.
    for (size_t at = first; at < edits_.size() && edits_[at].ignored; ++at) {
      if (at + 1 == edits_.size() || edits_[at + 1].side[0].begin - edits_[at].side[0].end >= rules.context)
        first = at + 1;
    }
    if (first == edits_.size()) break;
    size_t last = last_of_hunk(first);
    const Line below = std::min(
        {rules.context, std::ssize(before) - edits_[last].side[0].end, std::ssize(after) - edits_[last].side[1].end});
    Hunk hunk;
    for (const int side : {0, 1})
      hunk.side[side] = {std::max<Line>(edits_[first].side[side].begin - rules.context, 0),
                         edits_[last].side[side].end + below};
    if (rules.whole_functions) last = take_in_functions(hunk, first, last);
    hunk.edits = std::span(edits_).subspan(first, last + 1 - first);
    hunks.push_back(hunk);
    first = last + 1;
  }
}

size_t TextDiff::last_of_hunk(size_t first) const {
  const Line widest = 2 * rules_.context + rules_.joined_gap;
  size_t last = first;
  Line passed = 0;  // the lines of ignored edits since `last`
  for (size_t at = first + 1; at < edits_.size(); ++at) {
    charge(price::kItem);
    const Edit& edit = edits_[at];
    const Line gap = edit.side[0].begin - edits_[at - 1].side[0].end;
    const bool near = gap < rules_.context;
    const bool follows = last + 1 == at;
    if (gap > widest || (!near && !follows && edit.side[0].begin + passed - edits_[last].side[0].end > widest)) break;
    const bool joins = !edit.ignored || (near && follows);
    passed = joins ? 0 : passed + edit.side[1].size();
    if (joins) last = at;
  }
  return last;
}

// Widens the hunk to the functions that it touches, and gives its new last edit.
size_t TextDiff::take_in_functions(Hunk& hunk, size_t first, size_t last) const {
  const Line size = std::ssize(before);
  const auto is_blank_line = [&](Line line) { return trim_end(before[static_cast<size_t>(line)]).empty(); };
  bool adds_function = false;
  for (Line line = edits_[first].side[1].begin; edits_[first].side[0].begin >= size && line < std::ssize(after); ++line)
    adds_function |= headings_.heading_in(after[static_cast<size_t>(line)]).has_value();
  Line start = std::min(edits_[first].side[0].begin, size - 1);
  while (start >= 0 && !starts_function(start)) --start;
  while (start > 0 && !is_blank_line(start - 1) && !starts_function(start - 1)) --start;
  if (const Line more = hunk.side[0].begin - std::max<Line>(start, 0); more > 0 && !adds_function) {
    hunk.side[0].begin -= more;
    hunk.side[1].begin = std::max<Line>(hunk.side[1].begin - more, 0);
  }
  for (;; ++last) {
    const Edit& edit = edits_[last];
    Line end = edit.side[0].end;
    while (end < size && !starts_function(end)) ++end;
    for (const bool found = end < size; found && end > 0 && is_blank_line(end - 1);) --end;
    const Line below = std::max(end - edit.side[0].end, std::min(rules_.context, size - edit.side[0].end));
    for (const int side : {0, 1}) hunk.side[side].end = edit.side[side].end + below;
    if (last + 1 == edits_.size()) return last;
    Line next = std::min(edits_[last + 1].side[0].begin, size - 1);
    if (next - rules_.context <= hunk.side[0].end) continue;
    while (next > hunk.side[0].end && !starts_function(next)) --next;
    if (next > hunk.side[0].end) return last;
  }
}

String TextDiff::header(const Hunk& hunk) {
  for (Line line = hunk.side[0].begin; line-- > searched_;) {
    const std::optional<View> heading = headings_.heading_in(before[static_cast<size_t>(line)]);
    if (!heading) continue;
    heading_ = *heading;
    break;
  }
  searched_ = hunk.side[0].begin;
  size_t sound = 0;  // it may have been cut in the middle of a character
  while (sound < heading_.size() && decode_utf8(heading_.substr(sound)).valid())
    sound += decode_utf8(heading_.substr(sound)).length;
  return formatted("@@ -{} +{} @@{}{}", shown_range(hunk.side[0]), shown_range(hunk.side[1]),
                   heading_.empty() ? "" : " ", heading_.substr(0, sound));
}

void TextDiff::for_each_line(const Hunk& hunk, FunctionRef<void(char mark, View text, Line number)> visit) const {
  const auto show = [&](char mark, const Lines& lines, Range range) {
    for (Line line = range.begin; line < range.end; ++line) {
      const View text = lines[static_cast<size_t>(line)];
      charge(price::kItem + current_meter->fuel_for(text.size(), price::kCopy));
      visit(mark, text, line);
    }
  };
  Line shown = hunk.side[1].begin;
  for (const Edit& edit : hunk.edits) {
    show(' ', after, {shown, edit.side[1].begin});
    show('-', before, edit.side[0]);
    show('+', after, edit.side[1]);
    shown = edit.side[1].end;
  }
  show(' ', after, {shown, hunk.side[1].end});
}

}  // namespace fuelsh::git
