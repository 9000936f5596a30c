#include "builtins/git/diff/words.h"

namespace fuelsh::git {
namespace {

Lines words_of(View text) {
  charge_bytes(text.size(), price::kHeavy);
  Lines words;
  for (size_t at = text.find_first_not_of(" \t\r\n"); at != kNowhere;
       at = text.find_first_not_of(" \t\r\n", at + words.back().size()))
    words.push_back(text.substr(at, text.find_first_of(" \t\r\n", at) - at));
  return words;
}

// From the first word to the last; with none, the place just after the word before.
View stretch_of(View text, const Lines& words, Range range) {
  if (range.end == 0) return text.substr(0, 0);
  const View last = words[static_cast<size_t>(range.end - 1)];
  const char* end = last.data() + last.size();
  return {range.empty() ? end : words[static_cast<size_t>(range.begin)].data(), end};
}

void append_marked(String& out, View text, View open, View close) {
  while (!text.empty()) {
    const bool ended = contains(text, '\n');
    if (const View line = take_line(text); !line.empty()) out.append(open).append(line).append(close);
    if (ended) out += '\n';
  }
}

void append_compared(String& out, View before, View after) {
  if (after.empty()) return append_marked(out, before, "[-", "-]");
  const Lines old_words = words_of(before);
  const Lines new_words = words_of(after);
  const char* shown = after.data();
  for (const Edit& edit : find_edits(old_words, new_words, {.follows_indents = false})) {
    const View added = stretch_of(after, new_words, edit.side[1]);
    out.append(shown, added.data());
    append_marked(out, stretch_of(before, old_words, edit.side[0]), "[-", "-]");
    append_marked(out, added, "{+", "+}");
    shown = added.data() + added.size();
  }
  out.append(shown, after.data() + after.size());
}

}  // namespace

String word_diff(const TextDiff& diff, const TextDiff::Hunk& hunk) {
  String out;
  String sides[2];
  const auto flush = [&] { append_compared(out, std::exchange(sides[0], {}), std::exchange(sides[1], {})); };
  diff.for_each_line(hunk, [&](char mark, View line, Line /*number*/) {
    if (mark == ' ') flush();
    (mark == ' ' ? out : sides[mark == '+' ? 1 : 0]).append(first_line(line)) += '\n';
  });
  flush();
  return out;
}

}  // namespace fuelsh::git
