// The encodings that iconv knows.
#pragma once

#include <optional>
#include <span>

#include "runtime/base/memory.h"

namespace fuelsh {

struct Charset {
  enum class Form : uint8_t { Ascii, Latin1, Latin9, Windows1252, Utf8, Ucs2, Utf16, Utf32 };
  enum class Order : uint8_t { Little, Big, Marked };

  struct Decoded {
    enum class Kind : uint8_t { Character, Mark, Invalid, Incomplete };
    Kind kind;
    size_t length = 0;
    char32_t code = 0;
  };

  // Ignores case, hyphens and underscores.
  static std::optional<Charset> named(std::string_view name);

  // The first character of `text`, which is not empty. Settles the byte order of a Marked charset.
  Decoded decode(std::string_view text);
  // False if this charset has no such character. Writes a Marked charset's mark first.
  bool encode(char32_t code, String& out);
  // The same for many characters at once.
  void encode_ascii(std::string_view text, String& out);
  bool extends_ascii() const { return form <= Form::Utf8; }

  std::string_view names;  // with a space between; the first is the usual one
  Form form;
  Order order = Order::Little;
};

std::span<const Charset> all_charsets();

// Appends ASCII that looks like the character; a question mark if there is none.
void transliterate(char32_t code, String& out);

}  // namespace fuelsh
