#include "runtime/base/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstring>

#include "runtime/base/text.h"
#include "runtime/base/window.h"

namespace fuelsh {
namespace {

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

bool ascii_in_class(int c, CharClass kind) {
  switch (kind) {
    case CharClass::Alnum: return is_alnum(c);
    case CharClass::Alpha: return is_alpha(c);
    case CharClass::Ascii: return true;
    case CharClass::Blank: return is_blank(c);
    case CharClass::Cntrl: return c < ' ' || c == 0x7F;
    case CharClass::Digit: return is_digit(c);
    case CharClass::Graph: return c > ' ' && c < 0x7F;
    case CharClass::Lower: return is_lower(c);
    case CharClass::Print: return c >= ' ' && c < 0x7F;
    case CharClass::Punct: return c > ' ' && c < 0x7F && !is_alnum(c);
    case CharClass::Space: return is_space(c);
    case CharClass::Upper: return is_upper(c);
    case CharClass::Word: return is_name_char(c);
    case CharClass::Xdigit: return hex_value(c) >= 0;
  }
  return false;
}

bool wide_in_class(char32_t code, CharClass kind) {
  const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(code));
  const bool separator = category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
  const bool no_break = code == 0xA0 || code == 0x2007 || code == 0x202F;
  const bool blank = category == UTF8PROC_CATEGORY_ZS && !no_break;
  const bool control = category == UTF8PROC_CATEGORY_CC || separator;
  const bool printable = !control && category != UTF8PROC_CATEGORY_CN && category != UTF8PROC_CATEGORY_CS;
  const bool letter = (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
                      category == UTF8PROC_CATEGORY_MC || category == UTF8PROC_CATEGORY_ND ||
                      category == UTF8PROC_CATEGORY_NL;
  switch (kind) {
    case CharClass::Alnum:
    case CharClass::Alpha:
    case CharClass::Word: return letter;
    case CharClass::Blank: return blank;
    case CharClass::Cntrl: return control;
    case CharClass::Graph: return printable && !blank;
    case CharClass::Lower: return category == UTF8PROC_CATEGORY_LL || upper_case(code) != code;
    case CharClass::Print: return printable;
    case CharClass::Punct: return printable && !blank && !letter;
    case CharClass::Space: return blank || separator;
    case CharClass::Upper: return category == UTF8PROC_CATEGORY_LU || lower_case(code) != code;
    default: return false;
  }
}

}  // namespace

Character decode_multibyte(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first >= 0xC2 && first < 0xE0 && text.size() > 1 && is_continuation(text[1]))
    return {(first & 0x1FU) << 6 | (static_cast<unsigned char>(text[1]) & 0x3FU), 2};
  const Character invalid{kInvalidByte + first, 1};
  if (first < 0xE0 || first > 0xF4) return invalid;
  const uint32_t length = first < 0xF0 ? 3 : 4;
  if (text.size() < length) return invalid;
  char32_t code = first & (0x7FU >> length);
  for (uint32_t i = 1; i < length; ++i) {
    if (!is_continuation(text[i])) return invalid;
    code = code << 6 | (static_cast<unsigned char>(text[i]) & 0x3FU);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  if (overlong || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return invalid;
  return {code, length};
}

void append_utf8(String& out, char32_t code) {
  if (code < 0x80 || code >= kInvalidByte) {
    out += static_cast<char>(code & 0xFF);
    return;
  }
  const int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>((0xFF80 >> trailing) | (code >> (6 * trailing)));
  for (int i = trailing - 1; i >= 0; --i) out += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
}

size_t ascii_prefix_length(std::string_view text) {
  size_t at = 0;
  for (uint64_t words[4]; at + sizeof words <= text.size(); at += sizeof words) {
    std::memcpy(words, text.data() + at, sizeof words);
    if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080) != 0) break;
  }
  for (uint64_t word = 0; at < text.size() && text.size() >= sizeof word;) {
    const size_t from = std::min(at, text.size() - sizeof word);  // the last word overlaps the one before
    std::memcpy(&word, text.data() + from, sizeof word);
    if ((word & 0x8080808080808080) != 0) break;
    at = from + sizeof word;
  }
  while (at < text.size() && static_cast<unsigned char>(text[at]) < 0x80) ++at;
  return at;
}

ValidText valid_start(std::string_view text) {
  constexpr size_t kWorthAWindow = 12;
  ValidText valid;
  while (valid.size < text.size()) {
    if (text.size() - valid.size >= kWorthAWindow) {
      const WindowCharacters whole(Window(text.data() + valid.size, text.data() + text.size()));
      valid = {valid.size + whole.size, valid.characters + whole.count};
      if (whole.size > 0) continue;
    }
    for (const size_t end = std::min(valid.size + Window::kSize, text.size()); valid.size < end; ++valid.characters) {
      const Character next = decode_utf8(text.substr(valid.size));
      if (!next.valid()) return valid;
      valid.size += next.length;
    }
  }
  return valid;
}

bool is_valid_utf8(std::string_view text) {
  text.remove_prefix(ascii_prefix_length(text));
  return valid_start(text).size == text.size();
}

size_t count_characters(std::string_view text) {
  size_t count = ascii_prefix_length(text);
  const ValidText valid = valid_start(text.substr(count));
  text.remove_prefix(count + valid.size);
  for (count += valid.characters; !text.empty(); ++count) text.remove_prefix(decode_utf8(text).length);
  return count;
}

size_t skip_characters(std::string_view text, size_t count) {
  size_t at = ascii_prefix_length(text.substr(0, count));
  for (count -= at; count > 0 && at < text.size(); --count) at += decode_utf8(text.substr(at)).length;
  return at;
}

size_t previous_multibyte(std::string_view text, size_t offset) {
  size_t start = offset - 1;
  while (start > 0 && offset - start < 4 && is_continuation(text[start])) --start;
  return start + decode_utf8(text.substr(start)).length == offset ? start : offset - 1;
}

std::optional<CharClass> char_class_named(std::string_view name) {
  constexpr std::string_view kNames[] = {"alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph",
                                         "lower", "print", "punct", "space", "upper", "word",  "xdigit"};
  for (size_t i = 0; i < std::size(kNames); ++i) {
    if (kNames[i] == name) return static_cast<CharClass>(i);
  }
  return std::nullopt;
}

bool in_class(char32_t code, CharClass kind) {
  if (code < 0x80) return ascii_in_class(static_cast<int>(code), kind);
  return code < kInvalidByte && wide_in_class(code, kind);
}

char32_t upper_case(char32_t code) {
  if (code < 0x80) return static_cast<char32_t>(to_upper(static_cast<char>(code)));
  constexpr char32_t kSharpS = 0xDF;  // utf8proc gives it a capital; the C library does not
  if (code >= kInvalidByte || code == kSharpS) return code;
  return static_cast<char32_t>(utf8proc_toupper(static_cast<utf8proc_int32_t>(code)));
}

char32_t lower_case(char32_t code) {
  if (code < 0x80) return static_cast<char32_t>(to_lower(static_cast<char>(code)));
  return code < kInvalidByte ? static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(code))) : code;
}

int display_width(char32_t code) {
  if (code < 0x80) return code >= ' ' && code != 0x7F ? 1 : 0;
  return code < kInvalidByte ? utf8proc_charwidth(static_cast<utf8proc_int32_t>(code)) : 1;
}

bool is_utf8_locale(std::string_view locale) {
  return locale.ends_with("UTF-8") || locale.ends_with("utf8") || locale.ends_with("utf-8") || locale.ends_with("UTF8");
}

}  // namespace fuelsh
