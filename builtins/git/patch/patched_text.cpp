#include "builtins/git/patch/patched_text.h"

#include <algorithm>

namespace fuelsh::git {

PatchedText::PatchedText(View text, const FitRules& rules)
    : lines_(split_lines(text)), patched_(lines_.size()), rules_(rules) {}

bool PatchedText::matches(std::span<const View> wanted, Line at) const {
  charge(price::kStep);
  if (at < 0 || at + std::ssize(wanted) > std::ssize(lines_)) return false;
  String scratch[2];
  for (auto line = static_cast<size_t>(at); const View text : wanted) {
    charge(price::kItem + current_meter->fuel_for(text.size(), price::kCopy));
    if (patched_[line] != 0 || significant_part(text, rules_.blanks, scratch[0]) !=
                                   significant_part(lines_[line++], rules_.blanks, scratch[1]))
      return false;
  }
  return true;
}

// The nearest place, and of two as near the later.
std::optional<Line> PatchedText::find(std::span<const View> wanted, Line guess, bool at_start, bool at_end) const {
  const Line size = std::ssize(lines_);
  const Line last = size - std::ssize(wanted);
  if (at_start || at_end)
    return (!at_start || !at_end || last == 0) && matches(wanted, at_start ? 0 : last)
               ? std::optional(at_start ? 0 : last)
               : std::nullopt;
  guess = std::clamp<Line>(guess, 0, size);
  for (Line distance = 0; distance <= std::max(guess, size - guess); ++distance) {
    if (matches(wanted, guess + distance)) return guess + distance;
    if (matches(wanted, guess - distance)) return guess - distance;
  }
  return std::nullopt;
}

std::optional<PatchedText::Fit> PatchedText::apply(const PatchHunk& hunk) {
  std::span<const PatchLine> lines = hunk.lines;
  const auto changes = [](const PatchLine& line) { return line.mark != ' '; };
  Line leading = std::ranges::find_if(lines, changes) - lines.begin();
  Line trailing =
      leading == std::ssize(lines) ? 0 : std::find_if(lines.rbegin(), lines.rend(), changes) - lines.rbegin();
  bool at_start = hunk.starts[0] == 0 || (hunk.starts[0] == 1 && !rules_.without_context);
  bool at_end = trailing == 0 && !rules_.without_context;
  Line guess = std::max<Line>(hunk.starts[1] - 1, 0);
  std::optional<Line> place;
  Lines wanted;
  while (true) {
    charge(std::ssize(lines) * price::kItem);
    wanted.clear();
    for (const PatchLine& line : lines) {
      if (line.mark != '+') wanted.push_back(line.text);
    }
    if ((place = find(wanted, guess, at_start, at_end))) break;
    if (leading <= rules_.least_context && trailing <= rules_.least_context) return std::nullopt;
    if (at_start || at_end) {
      at_start = at_end = false;
      continue;
    }
    if (leading >= trailing) {
      lines = lines.subspan(1);
      --leading;
      --guess;
    }
    if (trailing > leading) {
      lines = lines.first(lines.size() - 1);
      --trailing;
    }
  }
  Lines result;
  for (auto old = static_cast<size_t>(*place); const PatchLine& line : lines) {
    if (line.mark != '-') result.push_back(line.mark == '+' ? line.text : lines_[old]);
    old += line.mark != '+' ? 1 : 0;
  }
  charge_bytes(16 * lines_.size(), price::kCopy);
  const auto first = static_cast<ptrdiff_t>(*place);
  lines_.insert(lines_.erase(lines_.begin() + first, lines_.begin() + first + std::ssize(wanted)), result.begin(),
                result.end());
  patched_.insert(patched_.erase(patched_.begin() + first, patched_.begin() + first + std::ssize(wanted)),
                  result.size(), 1);
  return Fit{*place, *place - guess, {leading, trailing}, lines.size() < hunk.lines.size()};
}

Bytes PatchedText::text() const {
  Bytes text;
  for (const View line : lines_) {
    charge(price::kItem);
    text.append(line);
  }
  return text;
}

}  // namespace fuelsh::git
