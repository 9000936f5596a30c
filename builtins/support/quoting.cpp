#include "builtins/support/quoting.h"

#include <algorithm>

#include "builtins/support/wording.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

// A function, since GCC would fill a constant list as the program starts.
std::initializer_list<std::string_view> quoting_style_names() {
  static const std::initializer_list<std::string_view> names = {
      "literal", "shell",   "shell-always", "shell-escape", "shell-escape-always",
      "c",       "c-maybe", "escape",       "locale",       "clocale"};
  return names;
}

// Calls `each` with the bytes of every character, and whether it can be printed.
template <class Each>
void for_each_glyph(std::string_view text, bool utf8, Each each) {
  charge_bytes(text.size(), price::kHeavy);
  while (!text.empty()) {
    const Character next = decode_character(text, utf8);
    const bool printable = next.code < 0x80 ? next.code >= ' ' && next.code != 0x7F
                                            : next.valid() && in_class(next.code, CharClass::Print);
    each(text.substr(0, next.length), printable);
    text.remove_prefix(next.length);
  }
}

void append_c_escape(String& out, std::string_view bytes) {
  owe(price::kItem);
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    out += '\\';
    if (c >= '\a' && c <= '\r') out += "abtnvfr"[c - '\a'];
    else
      for (const int shift : {6, 3, 0}) out += static_cast<char>('0' + (byte >> shift & 7));
  }
}

String with_c_escapes(std::string_view name, bool utf8, std::string_view closer, std::string_view special) {
  String text;
  for_each_glyph(name, utf8, [&](std::string_view glyph, bool printable) {
    if (!printable) return append_c_escape(text, glyph);
    if (glyph == "\\" || glyph == closer || contains(special, glyph[0])) text += '\\';
    text += glyph;
  });
  return text;
}

String for_the_shell(std::string_view name, bool utf8, bool always, bool escapes, std::string_view special) {
  constexpr std::string_view kOperators = "!\"$&()*;<=>?[\\^`|\n\r\t";
  bool needs_quotes = always || name.empty() || name == "{" || name == "}" || contains("#~", name[0]);
  bool suits_double_quotes = true;
  for_each_glyph(name, utf8, [&](std::string_view glyph, bool printable) {
    const char c = glyph[0];
    if (is_alnum(c)) return;
    const bool is_operator = contains(kOperators, c);
    needs_quotes |= is_operator || c == ' ' || c == '\'' || contains(special, c) || (escapes && !printable);
    suits_double_quotes &= printable && !is_operator && !contains(glyph.data() == name.data() ? "{}" : "{}#~", c);
  });
  if (!needs_quotes) return String(name);
  if (suits_double_quotes && contains(name, '\'')) return formatted("\"{}\"", name);
  String text = "'";
  bool in_escapes = false;
  for_each_glyph(name, utf8, [&](std::string_view glyph, bool printable) {
    const bool escaped = escapes && !printable;
    if (std::exchange(in_escapes, escaped) != escaped && glyph != "'") text += escaped ? "'$'" : "''";
    if (escaped) append_c_escape(text, glyph);
    else text += glyph == "'" ? "'\\''" : glyph;
  });
  return text += '\'';
}

}  // namespace

String in_style(QuotingStyle style, std::string_view name, bool utf8, std::string_view special) {
  const auto between = [&](std::string_view opener, std::string_view closer) {
    return String(opener).append(with_c_escapes(name, utf8, closer, special)).append(closer);
  };
  switch (style) {
    case QuotingStyle::Literal: return String(name);
    case QuotingStyle::Shell: return for_the_shell(name, utf8, false, false, special);
    case QuotingStyle::ShellAlways: return for_the_shell(name, utf8, true, false, special);
    case QuotingStyle::ShellEscape: return for_the_shell(name, utf8, false, true, special);
    case QuotingStyle::ShellEscapeAlways: return for_the_shell(name, utf8, true, true, special);
    case QuotingStyle::C: return between("\"", "\"");
    case QuotingStyle::Escape: return between("", "");
    case QuotingStyle::Locale: return utf8 ? between("‘", "’") : between("'", "'");
    case QuotingStyle::CLocale: return utf8 ? between("‘", "’") : between("\"", "\"");
    case QuotingStyle::CMaybe: break;
  }
  bool plain = true;
  for_each_glyph(name, utf8, [&](std::string_view glyph, bool printable) {
    plain &= printable && glyph != "\"" && !contains(special, glyph[0]);
  });
  return plain ? String(name) : in_style(QuotingStyle::C, name, utf8);
}

String without_controls(std::string_view text, bool utf8) {
  String shown;
  for_each_glyph(text, utf8, [&](std::string_view glyph, bool printable) { shown += printable ? glyph : "?"; });
  return shown;
}

std::optional<QuotingStyle> choose_quoting_style(Process& process, std::string_view name) {
  const std::optional<size_t> choice = match_choice(process, "--quoting-style", name, quoting_style_names());
  return choice ? std::optional(static_cast<QuotingStyle>(*choice)) : std::nullopt;
}

QuotingStyle quoting_style_of_environment(Process& process, QuotingStyle otherwise) {
  const std::optional<String> name = process.getenv("QUOTING_STYLE");
  if (!name) return otherwise;
  const auto names = quoting_style_names();
  const auto* found = std::ranges::find(names, *name);
  if (found != names.end()) return static_cast<QuotingStyle>(found - names.begin());
  process.warn("ignoring invalid value of environment variable QUOTING_STYLE: {}", in_locale_quotes(process, *name));
  return otherwise;
}

}  // namespace fuelsh
