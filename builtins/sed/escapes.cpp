#include "builtins/sed/escapes.h"

#include <algorithm>

#include "runtime/base/map.h"
#include "runtime/base/unicode.h"

namespace fuelsh::sed {
namespace {

// Consumes the escape that `rest` starts with, just after its backslash, if it names a byte.
std::optional<char> take_byte_escape(std::string_view& rest) {
  const char letter = rest[0];
  if (const size_t index = std::string_view("afnrtv").find(letter); index != kNowhere) {
    rest.remove_prefix(1);
    return "\a\f\n\r\t\v"[index];
  }
  if (rest == "c") {
    rest = {};
    return '\\';
  }
  if (letter == 'c') {
    const char control = static_cast<char>(to_upper(rest[1]) ^ 0x40);
    rest.remove_prefix(rest.starts_with("c\\\\") ? 3 : 2);
    return control;
  }
  if (!contains("dox", letter)) return std::nullopt;
  const int base = letter == 'd' ? 10 : letter == 'o' ? 8 : 16;
  int value = 0;
  size_t length = 1;
  for (; length < rest.size() && length <= (base == 16 ? 2U : 3U); ++length) {
    const int digit = hex_value(rest[length]);
    if (digit < 0 || digit >= base) break;
    value = value * base + digit;
  }
  rest.remove_prefix(length);
  return length == 1 ? letter : static_cast<char>(value);
}

char take(std::string_view& rest) {
  const char c = rest[0];
  rest.remove_prefix(1);
  return c;
}

String decode(std::string_view rest, FunctionRef<bool(char escaped)> keeps_backslash) {
  String out;
  while (!rest.empty()) {
    const char c = take(rest);
    if (c != '\\' || rest.empty()) {
      out += c;
    } else if (const std::optional<char> byte = take_byte_escape(rest)) {
      out += *byte;
    } else {
      if (keeps_backslash(rest[0])) out += c;
      out += take(rest);
    }
  }
  return out;
}

}  // namespace

bool has_escape_after_control(std::string_view text) {
  for (size_t at = text.find('\\'); at != kNowhere; at = text.find('\\', at + 2)) {
    if (text.substr(at).starts_with("\\c\\") && !text.substr(at + 3).starts_with('\\')) return true;
  }
  return false;
}

String decode_pattern(std::string_view text, const Settings& settings) {
  const std::string_view extensions = !settings.posix ? "" : settings.extended ? "wWsSbB<>`'" : "wWsSbB<>`'+?|";
  return decode(text, [&](char escaped) { return !contains(extensions, escaped); });
}

String decode_text(std::string_view text) {
  return decode(text, [](char /*escaped*/) { return false; });
}

void parse_replacement(std::string_view text, bool posix, Substitution& substitution) {
  Piece piece;
  const auto finish = [&](int group) {
    piece.group = group;
    if (group >= 0) substitution.spans = std::max(substitution.spans, static_cast<size_t>(group) + 1);
    const Case whole = piece.whole;
    if (group < 0 && piece.text.empty()) return;
    substitution.pieces.push_back(std::exchange(piece, {}));
    piece.whole = whole;
  };
  while (!text.empty()) {
    const char c = take(text);
    if (c == '&') {
      finish(0);
    } else if (c != '\\' || text.empty()) {
      piece.text += c;
    } else if (const std::optional<char> byte = take_byte_escape(text)) {
      piece.text += *byte;
    } else if (const char letter = take(text); is_digit(letter)) {
      finish(letter - '0');
    } else if (posix || !contains("ULEul", letter)) {
      piece.text += letter;
    } else {
      finish(-1);
      substitution.changes_case = true;
      const Case wanted = letter == 'E' ? Case::Keep : to_lower(letter) == 'u' ? Case::Upper : Case::Lower;
      if (is_upper(letter)) piece.whole = wanted;
      piece.first = is_upper(letter) ? Case::Keep : wanted;
    }
  }
  finish(-1);
}

std::optional<Transliteration> parse_transliteration(std::string_view from, std::string_view to, bool utf8) {
  const auto characters = [](std::string_view text) {
    String decoded = decode_text(text);
    if (text.ends_with("\\c") && decoded.ends_with('\\')) decoded.pop_back();
    return decoded;
  };
  const String keys = characters(from);
  const String values = characters(to);
  Transliteration result;
  if (!utf8 || (is_ascii(keys) && is_ascii(values))) {
    if (keys.size() != values.size()) return std::nullopt;
    result.bytes.resize(256);
    for (size_t byte = 0; byte < 256; ++byte) result.bytes[byte] = static_cast<char>(byte);
    for (size_t i = keys.size(); i-- > 0;) result.bytes[static_cast<unsigned char>(keys[i])] = values[i];
    return result;
  }
  Map<char32_t, char32_t> pairs;
  for (from = keys, to = values; !from.empty() && !to.empty();) {
    charge(4 * price::kAllocation);
    const Character key = decode_utf8(from);
    const Character value = decode_utf8(to);
    pairs.emplace(key.code, value.code);
    from.remove_prefix(key.length);
    to.remove_prefix(value.length);
  }
  if (!from.empty() || !to.empty()) return std::nullopt;
  result.pairs.assign(pairs.begin(), pairs.end());
  return result;
}

}  // namespace fuelsh::sed
