#include "frontend/excerpt.h"

#include "runtime/base/format.h"
#include "runtime/base/unicode.h"

namespace fuelsh {

void append_excerpt(std::string_view text, size_t most_characters, String& out) {
  for (size_t count = 0; !text.empty() && count < most_characters; ++count) {
    const Character next = decode_utf8(text);
    const std::string_view bytes = text.substr(0, next.length);
    text.remove_prefix(next.length);
    if (next.code == '\t') out += ' ';
    else if (next.code == '\n') out += "\\n";
    else if (in_class(next.code, CharClass::Print)) out += bytes;
    else {
      for (const char byte : bytes) append_format(out, "\\x{:02x}", static_cast<unsigned char>(byte));
    }
  }
  if (!text.empty()) out += "...";
}

}  // namespace fuelsh
