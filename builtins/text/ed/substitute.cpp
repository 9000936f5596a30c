// The `s` command.
#include "builtins/text/ed/editor.h"

namespace fuelsh::ed {

// Keeps its backslashes. One at the end of a line carries it on, with a newline.
bool Editor::take_replacement(char delimiter, String& replacement) {
  if (rest_.starts_with('%') && (rest_.size() == 1 || rest_[1] == delimiter)) {
    rest_.remove_prefix(1);
    if (substitution_) replacement = substitution_->replacement;
    return substitution_ || fail("No previous substitution");
  }
  for (;;) {
    const bool escapes = rest_.starts_with('\\');
    if (rest_.empty() ? script_ && !script_->empty() : escapes && rest_.size() == 1) {
      replacement += "\\\n";
      if (!next_line()) return fail("Unexpected end-of-file");
    } else if (rest_.empty() || rest_[0] == delimiter) {
      return true;
    } else {
      replacement += rest_.substr(0, escapes ? 2 : 1);
      rest_.remove_prefix(escapes ? 2 : 1);
    }
  }
}

// `s` alone repeats the last one. Each of g and p turns that flag over, and r takes the last pattern searched for.
bool Editor::take_repetition() {
  if (!substitution_) return fail("No previous substitution");
  Substitution& last = *substitution_;
  while (!rest_.empty()) {
    if (take('g')) last.all = !last.all;
    else if (take('p')) last.printing.wanted = !last.printing.wanted;
    else if (take('r')) last.regex = regex_;
    else if (!is_digit(rest_[0]) || rest_[0] == '0' || !take_number(last.nth)) return fail("Invalid command suffix");
    else last.all = false;
  }
  return true;
}

bool Editor::take_substitution() {
  if (rest_.empty() || contains("gpr123456789", rest_[0])) return take_repetition();
  if (rest_[0] == ' ') return fail("Invalid pattern delimiter");
  const char delimiter = std::exchange(rest_, rest_.substr(1))[0];
  String pattern;
  Substitution next;
  if (!take_delimited(delimiter, pattern)) return false;
  if (!take(delimiter)) return fail("Missing pattern delimiter");
  if (!take_replacement(delimiter, next.replacement)) return false;
  next.printing.wanted = !take(delimiter);
  bool ignore_case = false;
  for (bool counted = false; !rest_.empty();) {
    bool valid = true;
    if (take('g')) valid = next.all = !std::exchange(counted, true);
    else if (take('i') || take('I')) valid = !std::exchange(ignore_case, true);
    else if (is_digit(rest_[0]) && rest_[0] != '0') valid = !std::exchange(counted, true) && take_number(next.nth);
    else valid = next.printing.add(std::exchange(rest_, rest_.substr(1))[0]);
    if (!valid) return fail("Invalid command suffix");
  }
  if (!use_pattern(pattern, ignore_case)) return false;
  next.regex = regex_;
  substitution_ = std::move(next);
  return true;
}

// Leaves `result` empty if nothing matches.
bool Editor::substitute_in(std::string_view line, std::optional<String>& result) {
  const auto& [regex, replacement, nth, all, printing] = *substitution_;
  RegexSpan storage[10];
  const std::span<RegexSpan> groups(storage, std::min(regex->group_count() + 1, std::size(storage)));
  size_t copied = 0;
  bool stalled = false;
  int64_t count = 0;
  for (size_t from = 0;
       (count == 0 || from < line.size()) && (all || count < nth) && regex->search(line, from, groups);) {
    charge(price::kItem);
    const RegexSpan match = groups[0];
    // An empty match may come once, as in s/^/#/g.
    if (std::exchange(from, match.end) == match.end && all && std::exchange(stalled, true))
      return fail("Infinite substitution loop");
    if (++count < nth && !all) continue;
    String& text = result ? *result : result.emplace();
    text += line.substr(copied, match.begin - copied);
    copied = match.end;
    for (size_t at = 0; at < replacement.size(); ++at) {
      const bool escaped = replacement[at] == '\\';
      const char c = replacement[escaped ? ++at : at];
      const size_t group = !escaped               ? (c == '&' ? 0 : kNowhere)
                           : c >= '1' && c <= '9' ? static_cast<size_t>(c - '0')
                                                  : kNowhere;
      const std::string_view part = group < groups.size() ? groups[group].of(line) : std::string_view(&c, 1);
      charge(2 * price::kStep + current_meter->fuel_for(part.size(), price::kScan));
      text += part;
    }
  }
  if (result) *result += line.substr(copied);
  return true;
}

bool Editor::substitute() {
  begin_change();
  bool changed = false;
  for (Address address = first_; address <= last_; ++address) {
    charge(price::kItem);
    std::optional<String> text;
    if (!substitute_in(lines_.at(address).text, text)) return false;
    if (!text) continue;
    const Bytes whole(*text);
    Vector<Line> parts;
    for (size_t start = 0; start <= whole.size(); start += parts.back().text.size() + 1)
      parts.push_back(lines_.new_line(whole.slice(start, whole.view().find('\n', start) - start)));
    cut_ = lines_.copy(address, address);
    replace(address - 1, 1, std::move(parts));
    last_ += current_ - address;
    address = current_;
    changed = true;
  }
  printing_ = substitution_->printing;
  return changed || script_ || fail("No match");
}

}  // namespace fuelsh::ed
