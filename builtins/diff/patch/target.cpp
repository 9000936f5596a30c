#include "builtins/diff/patch/target.h"

#include <algorithm>

#include "runtime/base/format.h"

namespace fuelsh::patch {
namespace {

bool is_change(const HunkLine& line) { return line.mark != ' '; }
Index leading_context(const Hunk& hunk) { return std::ranges::find_if(hunk.lines, is_change) - hunk.lines.begin(); }
Index trailing_context(const Hunk& hunk) {
  return std::find_if(hunk.lines.rbegin(), hunk.lines.rend(), is_change) - hunk.lines.rbegin();
}

String with_single_blanks(std::string_view line) {
  charge_bytes(line.size(), price::kHeavy);
  String text;
  for (const char c : diff::without_newline(line)) {
    if (!is_blank(c) || !text.ends_with(' ')) text += is_blank(c) ? ' ' : c;
  }
  if (text.ends_with(' ')) text.pop_back();
  return text;
}

void append_line(std::string_view mark, std::string_view text, String& out) {
  out.append(mark).append(text).append(text.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

}  // namespace

Index Target::context_of(const Hunk& hunk) { return std::max(leading_context(hunk), trailing_context(hunk)); }

bool Target::fits(std::span<const std::string_view> wanted, Index where, Index skip_head, Index skip_tail) const {
  charge(price::kStep);
  for (Index i = skip_head; i < std::ssize(wanted) - skip_tail; ++i) {
    const auto at = static_cast<size_t>(where - 1 + i);
    const std::string_view line = wanted[static_cast<size_t>(i)];
    charge(2 * price::kStep + current_meter->fuel_for(line.size(), price::kCopy));
    if (at >= lines_.size()) return false;
    if (lines_[at] != line && !(loose_blanks_ && with_single_blanks(lines_[at]) == with_single_blanks(line)))
      return false;
  }
  return true;
}

Index Target::locate(const Hunk& hunk, Index fuzz) const {
  charge(std::ssize(hunk.lines) * price::kItem);
  Lines wanted;
  for (const HunkLine& line : hunk.lines) {
    if (line.mark != '+') wanted.push_back(line.text);
  }
  const Index guess = hunk.first[0] + drift;
  if (wanted.empty()) return guess > copied_ ? guess : 0;
  const Index head = fuzz + leading_context(hunk) - context_of(hunk);
  const Index tail = fuzz + trailing_context(hunk) - context_of(hunk);
  const Index lowest = std::max<Index>(copied_ + 1 - leading_context(hunk) + std::max<Index>(head, 0), 1);
  const Index at_end = std::ssize(lines_) - std::ssize(wanted) + 1;
  const auto tried = [&](Index where) {
    return where >= lowest && fits(wanted, where, std::max<Index>(head, 0), std::max<Index>(tail, 0));
  };
  // Less context at one end means that the file ended there.
  if (head < 0 && hunk.first[0] <= 1) return tried(1) ? 1 : 0;
  if (tail < 0) return tried(at_end) ? at_end : 0;
  const Index highest = at_end + tail;
  const Index start = std::max(std::min(guess, highest), lowest);
  for (Index distance = 0; start + distance <= highest || start - distance >= lowest; ++distance) {
    if (start + distance <= highest && tried(start + distance)) return start + distance;
    if (distance > 0 && tried(start - distance)) return start - distance;
  }
  return 0;
}

void Target::write(std::string_view line) {
  charge(price::kItem + current_meter->fuel_for(line.size(), price::kCopy));
  if (!result_.empty() && !result_.view().ends_with('\n')) result_.append("\n");
  result_.append(line);
}

void Target::copy_through(Index line) {
  while (copied_ < std::min<Index>(line, std::ssize(lines_))) write(lines_[static_cast<size_t>(copied_++)]);
}

void Target::apply(const Hunk& hunk, Index where) {
  drift = where - hunk.first[0];
  growth += hunk.count[1] - hunk.count[0];
  for (const HunkLine& line : hunk.lines) {
    if (is_change(line)) copy_through(where - 1);
    if (line.mark == '-') copied_ = where;
    if (line.mark == '+') write(line.text);
    else ++where;
  }
}

bool Target::line_endings_differ(const Hunk& hunk) const {
  return !lines_.empty() && !hunk.lines.empty() && lines_[0].ends_with("\r\n") != hunk.lines[0].text.ends_with("\r\n");
}

Bytes Target::finish() {
  copy_through(std::ssize(lines_));
  return std::move(result_);
}

void append_reject(const Hunk& hunk, Format format, Index shift, String& out) {
  charge((std::ssize(hunk.lines) + 8) * 2 * price::kItem);
  String ranges[2];
  for (const int side : {0, 1}) {
    const Index count = hunk.count[side];
    const Index first = hunk.first[side] + shift - (count == 0 ? 1 : 0);
    if (count == 0 && format != Format::Unified) ranges[side] = "0";
    else if (count == 1) ranges[side] = Decimal(first).view();
    else ranges[side] = formatted("{},{}", first, format == Format::Unified ? count : first + count - 1);
  }
  if (format == Format::Unified) append_format(out, "@@ -{} +{} @@{}\n", ranges[0], ranges[1], hunk.heading);
  String halves[2];
  for (auto at = hunk.lines.begin(); at != hunk.lines.end();) {
    const std::span run(at, is_change(*at) ? std::find_if_not(at, hunk.lines.end(), is_change) : at + 1);
    const bool replaces = format == Format::Context && run.front().mark != run.back().mark;
    for (const int side : {0, 1}) {
      for (const HunkLine& line : run) {
        if (line.mark == "+-"[side]) continue;
        const char mark[] = {replaces ? '!' : line.mark, ' '};
        if (format != Format::Unified) append_line({mark, 2}, line.text, halves[side]);
        else if (side == 0 || is_change(line)) append_line({mark, 1}, line.text, out);
      }
    }
    at += std::ssize(run);
  }
  if (format == Format::Context)
    append_format(out, "***************\n*** {} ****\n{}--- {} ----\n{}", ranges[0], halves[0], ranges[1], halves[1]);
  if (format == Format::Normal)
    append_format(out, "***************\n*** {}\n{}--- {} -----\n{}", ranges[0], halves[0], ranges[1], halves[1]);
}

}  // namespace fuelsh::patch
