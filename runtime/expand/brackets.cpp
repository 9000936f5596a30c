#include "runtime/expand/brackets.h"

#include <algorithm>

#include "runtime/base/text.h"
#include "runtime/expand/pattern.h"

namespace fuelsh {
namespace {

struct NamedRun {
  char first;
  std::string_view names;  // of it and of those that follow it in ASCII
};

// POSIX's names for the characters of [[.name.]].
constexpr NamedRun kCharacterNames[] = {
    {'\0',
     "NUL SOH STX ETX EOT ENQ ACK alert backspace tab newline vertical-tab form-feed carriage-return SO SI DLE "
     "DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC IS4 IS3 IS2 IS1 space exclamation-mark quotation-mark "
     "number-sign dollar-sign percent-sign ampersand apostrophe left-parenthesis right-parenthesis asterisk "
     "plus-sign comma hyphen period slash zero one two three four five six seven eight nine colon semicolon "
     "less-than-sign equals-sign greater-than-sign question-mark commercial-at"},
    {'\a', "BEL BS HT LF VT FF CR"},
    {'\034', "FS GS RS US"},
    {'-', "hyphen-minus full-stop solidus"},
    {'[', "left-square-bracket backslash right-square-bracket circumflex underscore grave-accent"},
    {'\\', "reverse-solidus"},
    {'^', "circumflex-accent low-line"},
    {'{', "left-brace vertical-line right-brace tilde DEL"},
    {'{', "left-curly-bracket"},
    {'}', "right-curly-bracket"},
};

std::optional<char32_t> character_named(std::string_view name, bool utf8) {
  if (name.empty()) return std::nullopt;
  if (const Character only = decode_character(name, utf8); only.length == name.size()) return only.code;
  owe(32 * price::kItem);
  for (const NamedRun& run : kCharacterNames) {
    auto code = static_cast<char32_t>(run.first);
    for (size_t start = 0; start < run.names.size(); ++code) {
      const size_t end = std::min(run.names.find(' ', start), run.names.size());
      if (run.names.substr(start, end - start) == name) return code;
      start = end + 1;
    }
  }
  return std::nullopt;
}

}  // namespace

size_t read_brackets(std::string_view text, bool utf8, FunctionRef<void(char32_t, char32_t)> on_range,
                     FunctionRef<void(CharClass)> on_class) {
  size_t at = is_negated(text) ? 2 : 1;
  // Takes [:name:] and its kin.
  const auto take_name = [&](char mark) -> std::optional<std::string_view> {
    if (at + 2 >= text.size() || text[at] != '[' || text[at + 1] != mark) return std::nullopt;
    const char closer[] = {mark, ']'};
    const size_t end = text.substr(0, at + 32).find({closer, 2}, at + 2);
    if (end == kNowhere) return std::nullopt;
    const size_t start = std::exchange(at, end + 2) + 2;
    return text.substr(start, end - start);
  };
  const auto take = [&]() -> std::optional<char32_t> {
    for (const char mark : {'.', '='}) {
      if (const std::optional<std::string_view> name = take_name(mark))
        return character_named(without_backslashes(*name), utf8);
    }
    if (text[at] == '\\' && at + 1 < text.size()) ++at;
    const Character next = decode_character(text.substr(at), utf8);
    at += next.length;
    return next.code;
  };
  for (const size_t start = at; at < text.size();) {
    owe(price::kStep);
    if (text[at] == ']' && at != start) return at + 1;
    if (const std::optional<std::string_view> name = take_name(':')) {
      if (const std::optional<CharClass> kind = char_class_named(without_backslashes(*name))) on_class(*kind);
      continue;
    }
    const std::optional<char32_t> low = take();
    const bool range = at + 1 < text.size() && text[at] == '-' && text[at + 1] != ']';
    if (range) ++at;
    if (const std::optional<char32_t> high = range ? take() : low; low && high) on_range(*low, *high);
  }
  return 0;
}

}  // namespace fuelsh
