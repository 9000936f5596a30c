#include "runtime/expand/operators.h"

#include <algorithm>

#include "runtime/base/characters.h"
#include "runtime/base/escapes.h"
#include "runtime/base/version.h"
#include "runtime/process/accounts.h"

namespace fuelsh {
namespace {

void append_replacement(std::string_view replacement, bool is_plain, std::string_view match, bool ampersand,
                        Value& out) {
  charge(price::kItem + current_meter->fuel_for(replacement.size(), price::kByteLoop));
  if (is_plain) return out.append(replacement);
  size_t copied = 0;
  for (size_t at = 0; at < replacement.size(); ++at) {
    const char c = replacement[at];
    const bool escape =
        c == '\\' && at + 1 < replacement.size() && (replacement[at + 1] == '&' || replacement[at + 1] == '\\');
    if (!escape && !(c == '&' && ampersand)) continue;
    out.append(replacement.substr(copied, at - copied));
    copied = at + 1;
    if (escape) ++at;
    else out.append(match);
  }
  out.append(replacement.substr(copied));
}

}  // namespace

Value trim(const Value& value, const Pattern& pattern, bool at_end, bool longest) {
  const Text text(value);
  const size_t cut = at_end ? pattern.suffix_start(text, longest) : pattern.prefix_end(text, longest);
  if (cut == kNowhere) return value;
  return value.part(at_end ? text.substr(0, cut) : text.substr(cut));
}

Value replace(const Value& value, const Pattern& pattern, std::string_view replacement, ReplaceScope scope,
              bool ampersand) {
  const Text text(value);
  const bool anchored = scope == ReplaceScope::Prefix || scope == ReplaceScope::Suffix;
  if (pattern.empty() && !anchored) return value;
  // From the left, bash tries only a pattern that starts with a star on empty text: ${empty/?(a)/b} is empty.
  if (text.empty() && !pattern.empty() && scope != ReplaceScope::Suffix && pattern.source()[0] != '*') return value;
  const bool is_plain = replacement.size() < 64 && !contains(replacement, '&') && !contains(replacement, '\\');
  Value result;
  size_t copied = 0;
  do {
    Pattern::Match match;
    if (scope == ReplaceScope::Prefix) match = {0, pattern.prefix_end(text, true)};
    else if (scope == ReplaceScope::Suffix) match = {pattern.suffix_start(text, true), text.size()};
    else match = pattern.search(text, copied);
    if (match.begin == kNowhere || match.end == kNowhere) {
      if (copied == 0) return value;
      break;
    }
    result.append(text.substr(copied, match.begin - copied));
    append_replacement(replacement, is_plain, text.substr(match.begin, match.end - match.begin), ampersand, result);
    copied = match.end;
    if (text.size() < kLargeBlock && result.view().size() >= copied) result.reserve(text.size() + text.size() / 8);
    if (match.begin == match.end && copied < text.size()) {
      copied += decode_character(text.substr(copied), pattern.options().utf8).length;
      result.append(text.substr(match.end, copied - match.end));
    }
  } while (scope == ReplaceScope::All && copied < text.size());
  result.append(text.substr(copied));
  return result;
}

std::optional<std::string_view> substring(const Characters& text, int64_t offset, std::optional<int64_t> length) {
  const auto size = static_cast<int64_t>(text.count());
  if (offset < 0) offset += size;
  if (offset < 0 || offset > size) return std::string_view();
  const int64_t end = !length ? size : *length < 0 ? size + *length : offset + std::min(*length, size - offset);
  if (end < offset) return std::nullopt;
  return text.part(static_cast<size_t>(offset), static_cast<size_t>(end - offset));
}

Value change_case(const Value& value, const Pattern& pattern, char how, bool all) {
  const Text text(value);
  charge_bytes(text.size(), all ? price::kHeavy : price::kCopy);
  String result(text.view());
  size_t at = 0;
  if (all && pattern.empty() && how != '~') {
    for (char* const bytes = result.data(); at < text.size() && (bytes[at] & 0x80) == 0; ++at)
      bytes[at] = how == '^' ? to_upper(bytes[at]) : to_lower(bytes[at]);
    if (at == text.size()) return Value(result);
  }
  result.resize(at);
  for (; at < text.size() && (all || at == 0);) {
    const Character next = decode_character(text.substr(at), pattern.options().utf8);
    char32_t code = next.code;
    if (pattern.empty() || pattern.matches(text.substr(at, next.length))) {
      code = how == '^' || (how == '~' && upper_case(code) != code) ? upper_case(code) : lower_case(code);
    }
    append_utf8(result, code);
    at += next.length;
  }
  return Value(result += text.substr(at));
}

Value expand_prompt(Shell& shell, std::string_view prompt) {
  charge_bytes(prompt.size(), price::kHeavy);
  String text;
  const auto add_literal = [&](std::string_view literal) {
    charge_bytes(literal.size(), price::kHeavy);
    for (const char c : literal) {
      if (contains("$`\\", c)) text += '\\';
      text += c;
    }
  };
  const auto directory = [&](bool last_part) {
    Value here = shell.read(slot::kPwd);
    Value home = shell.read(slot::kHome);
    const std::string_view path = here.str();
    const bool under_home = home.str().size() > 1 && path.starts_with(home.view()) &&
                            (path.size() == home.view().size() || path[home.view().size()] == '/');
    const String shown = under_home ? String("~").append(path.substr(home.view().size())) : String(path);
    add_literal(last_part ? base_name(shown) : shown);
  };
  const auto add_time = [&](std::string_view format) {
    quote_verbatim(formatted("%({})T", format), text += "$(builtin printf ");
    text += ')';
  };
  const Identity& identity = shell.process.kernel().identity;
  for (size_t at = 0; at < prompt.size(); ++at) {
    if (prompt[at] != '\\' || at + 1 == prompt.size()) {
      text += prompt[at];
      continue;
    }
    const char c = prompt[++at];
    if (prompt.substr(at, 3).size() == 3 && prompt.substr(at, 3).find_first_not_of("01234567") == kNowhere) {
      const int byte = ((c - '0') * 64 + (prompt[at + 1] - '0') * 8 + (prompt[at + 2] - '0')) & 0xFF;
      if (byte != 0) text += static_cast<char>(byte);
      at += 2;
      continue;
    }
    switch (c) {
      case 'a': text += '\a'; break;
      case 'e': text += '\033'; break;
      case 'n': text += '\n'; break;
      case 'r': text += '\r'; break;
      case '\\': text += '\\'; break;
      case '$': add_literal(shell.process.files.who.is_root() ? "#" : "$"); break;
      case 'u': add_literal(user_name_or_number(shell.process, shell.process.files.who.user)); break;
      case 'h': add_literal(std::string_view(identity.host).substr(0, identity.host.find('.'))); break;
      case 'H': add_literal(identity.host); break;
      case 's': add_literal(base_name(Text(shell.state.name))); break;
      case 'v': text += kBashVersion.substr(0, kBashVersion.rfind('.')); break;
      case 'V': text += kBashVersion.substr(0, kBashVersion.find('(')); break;
      case 'w':
      case 'W': directory(c == 'W'); break;
      case 'j': text += Decimal(static_cast<int64_t>(shell.jobs.count_numbered())).view(); break;
      case 'd': add_time("%a %b %d"); break;
      case 't': add_time("%H:%M:%S"); break;
      case 'T': add_time("%I:%M:%S"); break;
      case '@': add_time("%I:%M %p"); break;
      case 'A': add_time("%H:%M"); break;
      case 'D': {
        const size_t end = prompt.substr(at).starts_with("D{") ? std::min(prompt.find('}', at), prompt.size()) : at;
        if (end == at) text += "\\D";
        else add_time(prompt.substr(at + 2, end - at - 2));
        at = end;
        break;
      }
      case 'l': text += "tty"; break;
      case '!':
      case '#': text += c == '!' ? '1' : '0'; break;
      case '[':
      case ']': break;
      default: text += {'\\', c};
    }
  }
  return !contains_any(text, "$`\\") ? Value(text) : shell.expand_template(text);
}

}  // namespace fuelsh
