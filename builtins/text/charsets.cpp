#include "builtins/text/charsets.h"

#include <utf8proc.h>

#include <algorithm>

#include "runtime/base/text.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

using Form = Charset::Form;
using Order = Charset::Order;
using Kind = Charset::Decoded::Kind;

constexpr Charset kCharsets[] = {
    {"UTF-8", Form::Utf8},
    {"ASCII US-ASCII ANSI_X3.4-1968", Form::Ascii},
    {"ISO-8859-1 LATIN1 L1", Form::Latin1},
    {"ISO-8859-15 LATIN-9", Form::Latin9},
    {"WINDOWS-1252 CP1252", Form::Windows1252},
    {"UTF-16", Form::Utf16, Order::Marked},
    {"UTF-16LE", Form::Utf16},
    {"UTF-16BE", Form::Utf16, Order::Big},
    {"UTF-32", Form::Utf32, Order::Marked},
    {"UTF-32LE UCS-4LE", Form::Utf32},
    {"UTF-32BE UCS-4 UCS-4BE", Form::Utf32, Order::Big},
    {"UCS-2 UCS-2LE", Form::Ucs2},
    {"UCS-2BE", Form::Ucs2, Order::Big},
};

constexpr char32_t kMark = 0xFEFF;
constexpr char32_t kNoCharacter = 0xFFFF;

// Where a one-byte charset differs from Latin-1.
struct Differences {
  char32_t first_byte;
  std::u16string_view codes;
};

Differences differences_of(Form form) {
  if (form == Form::Latin9) return {0xA4, u"€¥Š§š©ª«¬\u00AD®¯°±²³Žµ¶·ž¹º»ŒœŸ"};
  if (form == Form::Windows1252) return {0x80, u"€\uFFFF‚ƒ„…†‡ˆ‰Š‹Œ\uFFFFŽ\uFFFF\uFFFF‘’“”•–—˜™š›œ\uFFFFžŸ"};
  return {0, {}};
}

char32_t code_of_byte(Form form, char32_t byte) {
  if (form == Form::Ascii && byte > 0x7F) return kNoCharacter;
  const Differences differences = differences_of(form);
  return byte - differences.first_byte < differences.codes.size()
             ? char32_t{differences.codes[byte - differences.first_byte]}
             : byte;
}

bool is_surrogate(char32_t code) { return code >= 0xD800 && code <= 0xDFFF; }
size_t unit_size(Form form) { return form == Form::Utf32 ? 4 : 2; }

char32_t read_unit(std::string_view text, size_t size, Order order) {
  char32_t unit = 0;
  for (size_t at = 0; at < size; ++at)
    unit = unit << 8 | static_cast<uint8_t>(text[order == Order::Big ? at : size - 1 - at]);
  return unit;
}

void write_unit(char32_t unit, size_t size, Order order, String& out) {
  for (size_t at = 0; at < size; ++at) out += static_cast<char>(unit >> 8 * (order == Order::Big ? size - 1 - at : at));
}

Charset::Decoded decode_from_utf8(std::string_view text) {
  const Character character = decode_utf8(text);
  if (character.valid()) return {Kind::Character, character.length, character.code};
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t wanted = lead < 0xC2 || lead > 0xF4 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  const bool cut_short =
      text.size() < wanted && std::all_of(text.begin() + 1, text.end(), [](char c) { return (c & 0xC0) == 0x80; });
  return {cut_short ? Kind::Incomplete : Kind::Invalid, 1};
}

bool same_name(std::string_view a, std::string_view b) {
  const auto next = [](std::string_view& name) {
    name.remove_prefix(std::min(name.find_first_not_of("-_"), name.size()));
    if (name.empty()) return '\0';
    return to_upper(std::exchange(name, name.substr(1))[0]);
  };
  for (char c = next(a); c == next(b); c = next(a)) {
    if (c == '\0') return true;
  }
  return false;
}

struct LookAlike {
  std::u16string_view characters;
  std::string_view text;
};

// Those that Unicode's decompositions do not give.
constexpr LookAlike kLookAlikes[] = {
    {u"‘’‛ʼ´", "'"},
    {u"“”‟", "\""},
    {u"‚", ","},
    {u"„", ",,"},
    {u"‐‑‒–−―\u00AD", "-"},
    {u"—", "--"},
    {u"«", "<<"},
    {u"»", ">>"},
    {u"‹", "<"},
    {u"›", ">"},
    {u"ß", "ss"},
    {u"æ", "ae"},
    {u"Æ", "AE"},
    {u"œ", "oe"},
    {u"Œ", "OE"},
    {u"ø•", "o"},
    {u"Ø", "O"},
    {u"ł", "l"},
    {u"Ł", "L"},
    {u"đð", "d"},
    {u"ĐÐ", "D"},
    {u"þ", "th"},
    {u"Þ", "TH"},
    {u"ı", "i"},
    {u"µ", "u"},
    {u"€", "EUR"},
    {u"£", "GBP"},
    {u"¥", "JPY"},
    {u"¢", "c"},
    {u"©", "(C)"},
    {u"®", "(R)"},
    {u"™", "(TM)"},
    {u"×", "x"},
    {u"÷⁄", "/"},
    {u"±", "+-"},
    {u"·", "."},
    {u"¡", "!"},
    {u"←", "<-"},
    {u"→", "->"},
    {u"≤", "<="},
    {u"≥", ">="},
    {u"≠", "!="},
    {u"¼", " 1/4 "},
    {u"½", " 1/2 "},
    {u"¾", " 3/4 "},
    {u"\u200B\u2060\uFEFF", ""},
};

}  // namespace

std::span<const Charset> all_charsets() { return kCharsets; }

std::optional<Charset> Charset::named(std::string_view name) {
  charge(100 + current_meter->fuel_for(name.size() * 16, price::kByteLoop));
  for (const Charset& charset : kCharsets) {
    for (size_t at = 0; at < charset.names.size();) {
      const std::string_view known = charset.names.substr(at, charset.names.find(' ', at) - at);
      if (same_name(known, name)) return charset;
      at += known.size() + 1;
    }
  }
  return std::nullopt;
}

Charset::Decoded Charset::decode(std::string_view text) {
  if (form == Form::Utf8) return decode_from_utf8(text);
  if (extends_ascii()) {
    const char32_t code = code_of_byte(form, static_cast<uint8_t>(text[0]));
    return {code == kNoCharacter ? Kind::Invalid : Kind::Character, 1, code};
  }
  const size_t size = unit_size(form);
  if (text.size() < size) return {Kind::Incomplete};
  if (order == Order::Marked) {
    order = read_unit(text, size, Order::Big) == kMark ? Order::Big : Order::Little;
    if (read_unit(text, size, order) == kMark) return {Kind::Mark, size};
  }
  const char32_t unit = read_unit(text, size, order);
  if (!is_surrogate(unit)) return {unit < kInvalidByte ? Kind::Character : Kind::Invalid, size, unit};
  if (form != Form::Utf16 || unit >= 0xDC00) return {Kind::Invalid, size};
  if (text.size() < 2 * size) return {Kind::Incomplete};
  const char32_t low = read_unit(text.substr(size), size, order);
  if (!is_surrogate(low) || low < 0xDC00) return {Kind::Invalid, size};
  return {Kind::Character, 2 * size, 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00)};
}

bool Charset::encode(char32_t code, String& out) {
  if (form == Form::Utf8) {
    append_utf8(out, code);
    return true;
  }
  if (extends_ascii()) {
    if (code >= kNoCharacter) return false;
    const Differences differences = differences_of(form);
    const size_t moved = code < 0x100 ? kNowhere : differences.codes.find(static_cast<char16_t>(code));
    const char32_t byte = moved == kNowhere ? code : differences.first_byte + static_cast<char32_t>(moved);
    if (byte > 0xFF || code_of_byte(form, byte) != code) return false;
    out += static_cast<char>(byte);
    return true;
  }
  const size_t size = unit_size(form);
  if (order == Order::Marked) {
    order = Order::Little;
    write_unit(kMark, size, order, out);
  }
  if (code > 0xFFFF && form == Form::Ucs2) return false;
  if (code > 0xFFFF && form == Form::Utf16) {
    write_unit(0xD800 + ((code - 0x10000) >> 10), size, order, out);
    code = 0xDC00 + (code & 0x3FF);
  }
  write_unit(code, size, order, out);
  return true;
}

void Charset::encode_ascii(std::string_view text, String& out) {
  if (extends_ascii()) {
    out += text;
    return;
  }
  if (order == Order::Marked && !text.empty()) {
    encode(static_cast<char32_t>(text[0]), out);
    text.remove_prefix(1);
  }
  charge_bytes(text.size(), price::kHeavy);
  const size_t size = unit_size(form);
  const size_t start = out.size() + (order == Order::Big ? size - 1 : 0);
  out.resize(out.size() + size * text.size());
  char* const bytes = out.data();
  for (size_t at = 0; at < text.size(); ++at) bytes[start + at * size] = text[at];
}

void transliterate(char32_t code, String& out) {
  charge(20 * price::kItem);
  for (const LookAlike& alike : kLookAlikes) {
    if (code > 0xFFFF || alike.characters.find(static_cast<char16_t>(code)) == kNowhere) continue;
    out += alike.text;
    return;
  }
  utf8proc_int32_t parts[20];
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_STRIPMARK);
  const utf8proc_ssize_t count =
      utf8proc_decompose_char(static_cast<utf8proc_int32_t>(code), parts, std::size(parts), options, nullptr);
  if (count < 0 || count > std::ssize(parts) ||
      std::any_of(parts, parts + count, [](utf8proc_int32_t part) { return part > 0x7F; }))
    out += '?';
  else std::for_each(parts, parts + count, [&](utf8proc_int32_t part) { out += static_cast<char>(part); });
}

}  // namespace fuelsh
