#include "runtime/base/escapes.h"

#include <array>

#include "runtime/base/format.h"
#include "runtime/base/text.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

constexpr std::string_view kLetters = "abEfnrtv";
constexpr std::string_view kControls = "\a\b\033\f\n\r\t\v";

// Consumes up to `most` digits; false if there is none.
bool take_digits(std::string_view& text, uint32_t base, size_t most, uint32_t& number) {
  size_t count = 0;
  for (; count < most && count < text.size(); ++count) {
    const auto digit = static_cast<uint32_t>(hex_value(text[count]));
    if (digit >= base) break;
    number = number * base + digit;
  }
  text.remove_prefix(count);
  return count > 0;
}

// bash encodes up to 31 bits, as the first UTF-8 did.
void append_code_point(String& out, uint32_t code) {
  if (code < kInvalidByte) return append_utf8(out, code);
  if (code > INT32_MAX) return;
  const int trailing = code < 0x200000 ? 3 : code < 0x4000000 ? 4 : 5;
  out += static_cast<char>((0xFF80U >> trailing) | (code >> (6 * trailing)));
  for (int i = trailing - 1; i >= 0; --i) out += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
}

bool printable(std::string_view text, bool utf8 = true) {
  owe_bytes(text.size(), price::kHeavy);
  while (!text.empty()) {
    const Character next = decode_character(text, utf8);
    if (!in_class(next.code, CharClass::Print)) return false;
    text.remove_prefix(next.length);
  }
  return true;
}

void quote_dollar(std::string_view text, String& out, bool utf8 = true) {
  owe_bytes(text.size(), price::kHeavy);
  out += "$'";
  while (!text.empty()) {
    const Character next = decode_character(text, utf8);
    const auto byte = static_cast<unsigned char>(text[0]);
    const bool plain = in_class(next.code, CharClass::Print);
    if (const size_t control = kControls.find(text[0]); control != kNowhere) {
      out += {'\\', kLetters[control]};
    } else if (plain) {
      if (byte == '\\' || byte == '\'') out += '\\';
      out += text.substr(0, next.length);
    } else {
      out += '\\';
      for (const int shift : {6, 3, 0}) out += static_cast<char>('0' + ((byte >> shift) & 7));
    }
    text.remove_prefix(plain ? next.length : 1);
  }
  out += '\'';
}

bool special_at(std::string_view text, size_t at) {
  if (text[at] == '#') return at == 0;
  if (text[at] == '~') return at == 0 || text[at - 1] == '=' || text[at - 1] == ':';
  return !is_alnum(text[at]) && contains(" \t\n'\"\\|&;()<>!{}*[?]^$`", text[at]);
}

// A bit for each use in which the byte is special.
constexpr auto kSpecialIn = [] {
  std::array<uint8_t, 256> table{};
  uint8_t bit = 1;
  for (const std::string_view special : {"\\*?[]()|!@+-^/", "\\.[]()*+?{}|^$", "\\&", "\\[]$`~'\""}) {
    for (const char c : special) table[static_cast<unsigned char>(c)] |= bit;
    bit <<= 1;
  }
  return table;
}();

unsigned bit_of(TextUse use) { return (1U << static_cast<unsigned>(use)) >> 1; }

}  // namespace

bool decode_escape(std::string_view& text, EscapeStyle style, String& out, bool utf8) {
  if (text.empty()) {
    out += '\\';
    return true;
  }
  const bool echo_like = style == EscapeStyle::Echo || style == EscapeStyle::Percent;
  const char letter = text[0];
  uint32_t number = 0;
  if (letter >= '0' && letter <= '7' && (style != EscapeStyle::Echo || letter == '0')) {
    take_digits(text, 8, echo_like && letter == '0' ? 4 : 3, number);
    out += static_cast<char>(number);
    return true;
  }
  text.remove_prefix(1);
  if (const size_t control = kLetters.find(letter == 'e' ? 'E' : letter); control != kNowhere) {
    out += kControls[control];
  } else if (letter == '\\' || (!echo_like && contains("'\"?", letter))) {
    out += letter;
  } else if (letter == 'x' && style == EscapeStyle::Dollar && text.starts_with('{')) {
    text.remove_prefix(1);
    take_digits(text, 16, text.size(), number);
    if (text.starts_with('}')) text.remove_prefix(1);
    out += static_cast<char>(number);
  } else if (letter == 'x' && take_digits(text, 16, 2, number)) {
    out += static_cast<char>(number);
  } else if ((letter == 'u' || letter == 'U') && take_digits(text, 16, letter == 'u' ? 4 : 8, number)) {
    if (utf8 || number < 0x80) append_code_point(out, number);
    else append_format(out, "\\{}{:0{}X}", number > 0xFFFF ? 'U' : 'u', number, number > 0xFFFF ? 8 : 4);
  } else if (letter == 'c' && echo_like) {
    return false;
  } else if (letter == 'c' && style == EscapeStyle::Dollar && !text.empty()) {
    out += text[0] == '?' ? '\177' : static_cast<char>(to_upper(text[0]) & 0x1F);
    text.remove_prefix(text.starts_with("\\\\") ? 2 : 1);
  } else {
    out += {'\\', letter};
  }
  return true;
}

bool decode_escapes(std::string_view text, EscapeStyle style, String& out, bool utf8) {
  owe_bytes(text.size(), price::kByteLoop);
  for (size_t slash = text.find('\\'); slash != kNowhere; slash = text.find('\\')) {
    owe(price::kItem);
    out += text.substr(0, slash);
    text.remove_prefix(slash + 1);
    if (!decode_escape(text, style, out, utf8)) return false;
  }
  out += text;
  return true;
}

void quote_verbatim(std::string_view text, String& out) {
  owe_bytes(text.size(), price::kByteLoop);
  if (text == "'") {
    out += "\\'";
    return;
  }
  out += '\'';
  for (const char c : text) {
    if (c == '\'') out += "'\\'";
    out += c;
  }
  out += '\'';
}

void quote_single(std::string_view text, String& out, bool utf8) {
  if (printable(text, utf8)) quote_verbatim(text, out);
  else quote_dollar(text, out, utf8);
}

void quote_double(std::string_view text, String& out, bool utf8) {
  if (!printable(text, utf8)) return quote_dollar(text, out, utf8);
  out += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '$' || c == '`') out += '\\';
    out += c;
  }
  out += '"';
}

void quote_backslash(std::string_view text, String& out, bool utf8) {
  if (text.empty()) out += "''";
  if (!printable(text, utf8)) return quote_dollar(text, out, utf8);
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ',' || special_at(text, at)) out += '\\';
    out += text[at];
  }
}

bool needs_quoting(std::string_view text) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (special_at(text, at)) return true;
  }
  return text.empty() || !printable(text);
}

String printable_name(std::string_view name) {
  if (printable(name)) return String(name);
  String quoted;
  quote_dollar(name, quoted);
  return quoted;
}

bool is_literal(std::string_view text, TextUse use) {
  unsigned special = 0;
  for (const char c : text) special |= kSpecialIn[static_cast<unsigned char>(c)];
  return (special & bit_of(use)) == 0;
}

void append_literal(std::string_view text, TextUse use, String& out) {
  const unsigned wanted = bit_of(use);
  owe_bytes(text.size(), wanted == 0 ? price::kCopy : price::kByteLoop);
  size_t copied = 0;
  for (size_t at = 0; at < text.size() && wanted != 0; ++at) {
    if ((kSpecialIn[static_cast<unsigned char>(text[at])] & wanted) == 0) continue;
    out.append(text.substr(copied, at - copied)).push_back('\\');
    copied = at;
  }
  out += text.substr(copied);
}

void quote_for_trace(std::string_view text, String& out) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (special_at(text, at)) return quote_verbatim(text, out);
  }
  quote_when_needed(text, out);
}

void quote_when_needed(std::string_view text, String& out) {
  if (needs_quoting(text)) quote_single(text, out);
  else out += text;
}

}  // namespace fuelsh
