// UTF-8 and character classes, as the C.UTF-8 locale has them. Callers charge for the bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/base/memory.h"

namespace fuelsh {

// A byte that is not valid UTF-8 decodes to kInvalidByte + its value, and encodes back to itself.
inline constexpr char32_t kInvalidByte = 0x110000;

struct Character {
  char32_t code;
  uint32_t length;
  bool valid() const { return code < kInvalidByte; }
};

Character decode_multibyte(std::string_view text);

// The first character of `text`, which is not empty.
inline Character decode_utf8(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  return first < 0x80 ? Character{first, 1} : decode_multibyte(text);
}
// The same; or with `utf8` off, the first byte.
inline Character decode_character(std::string_view text, bool utf8) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return {first, 1};
  return utf8 ? decode_multibyte(text) : Character{kInvalidByte + first, 1};
}

void append_utf8(String& out, char32_t code);
size_t ascii_prefix_length(std::string_view text);
inline bool is_ascii(std::string_view text) { return ascii_prefix_length(text) == text.size(); }
bool is_valid_utf8(std::string_view text);
size_t count_characters(std::string_view text);
// The offset that lies `count` characters in, or the size of the text.
size_t skip_characters(std::string_view text, size_t count);
// Where the character that ends at `offset` (not 0) starts.
size_t previous_multibyte(std::string_view text, size_t offset);
inline size_t previous_character(std::string_view text, size_t offset) {
  return static_cast<unsigned char>(text[offset - 1]) < 0x80 ? offset - 1 : previous_multibyte(text, offset);
}

enum class CharClass : uint8_t {
  Alnum,
  Alpha,
  Ascii,
  Blank,
  Cntrl,
  Digit,
  Graph,
  Lower,
  Print,
  Punct,
  Space,
  Upper,
  Word,
  Xdigit,
};
std::optional<CharClass> char_class_named(std::string_view name);
bool in_class(char32_t code, CharClass kind);
char32_t upper_case(char32_t code);
char32_t lower_case(char32_t code);
// Terminal columns: 0, 1 or 2.
int display_width(char32_t code);

// Whether a value of LC_ALL, LC_CTYPE or LANG names a UTF-8 locale.
bool is_utf8_locale(std::string_view locale);

}  // namespace fuelsh
