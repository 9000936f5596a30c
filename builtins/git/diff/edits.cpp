#include "builtins/git/diff/edits.h"

#include "runtime/base/string_map.h"

namespace fuelsh::git {
namespace {

// The lines that lie within whole kilobytes of a common ending.
size_t lines_of_common_ending(std::span<const View> a, std::span<const View> b) {
  constexpr size_t kBlock = 1024;
  size_t count = 0;
  size_t bytes = 0;
  for (bool same = true; same && count < std::min(a.size(), b.size()); count += same ? 1 : 0) {
    const View x = a[a.size() - 1 - count];
    const View y = b[b.size() - 1 - count];
    charge(price::kItem + current_meter->fuel_for(x.size(), price::kByteLoop));
    size_t length = 0;
    while (length < std::min(x.size(), y.size()) && x[x.size() - 1 - length] == y[y.size() - 1 - length]) ++length;
    bytes += length;
    same = length == x.size() && length == y.size();
  }
  size_t lines = 0;
  for (size_t room = bytes / kBlock * kBlock; lines < count && a[a.size() - 1 - lines].size() < room; ++lines)
    room -= a[a.size() - 1 - lines].size();
  return lines;
}

}  // namespace

View significant_part(View line, Blanks blanks, String& scratch) {
  if (blanks == Blanks::Exact) return line;
  if (blanks == Blanks::Returns) {
    if (take_suffix(line, "\n")) take_suffix(line, "\r");
    return line;
  }
  line = trim_end(line);
  if (blanks == Blanks::Trailing) return line;
  charge_bytes(line.size(), price::kHeavy);
  scratch.clear();
  for (const char c : line) {
    if (!is_blank(c) && c != '\r') scratch += c;
    else if (blanks == Blanks::Amount && !scratch.ends_with(' ')) scratch += ' ';
  }
  return scratch;
}

Vector<Edit> find_edits(std::span<const View> before, std::span<const View> after, const LineRules& rules) {
  const size_t dropped = rules.without_context ? lines_of_common_ending(before, after) : 0;
  MarkedLines a{before.first(before.size() - dropped)};
  MarkedLines b{after.first(after.size() - dropped)};
  StringMap<uint32_t> numbers;
  String scratch;
  for (MarkedLines* side : {&a, &b}) {
    side->marks.resize(side->lines.size());
    side->numbers.reserve(side->lines.size());
    for (const View line : side->lines) {
      charge(2 * price::kItem);
      uint32_t& number = numbers[significant_part(line, rules.blanks, scratch)];
      if (number == 0) number = static_cast<uint32_t>(numbers.size());
      side->numbers.push_back(number);
    }
  }
  mark_changed_lines(a, b, numbers.size() + 1, rules.algorithm);
  slide_runs(a, b, rules.follows_indents);
  slide_runs(b, a, rules.follows_indents);
  Vector<Edit> edits;
  for (Line x = 0, y = 0; x < a.size() || y < b.size(); ++x, ++y) {
    Edit edit{{{x, x}, {y, y}}};
    while (a.marked(x)) edit.side[0].end = ++x;
    while (b.marked(y)) edit.side[1].end = ++y;
    if (!edit.side[0].empty() || !edit.side[1].empty()) edits.push_back(edit);
  }
  return edits;
}

}  // namespace fuelsh::git
