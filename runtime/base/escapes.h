// Backslash escapes in their several dialects, and quoting text so that the shell reads it back.
#pragma once

#include <string_view>

#include "runtime/base/memory.h"

namespace fuelsh {

enum class EscapeStyle : uint8_t {
  Dollar,  // $'...': \nnn, \x{n}, \cX, \' \" \?
  Echo,    // echo -e: \0nnn, and \c stops
  Format,  // printf's format: \nnn, \' \" \?
  Percent  // printf's %b: \0nnn or \nnn, and \c stops
};

// Decodes the escape that `text` starts with, just after its backslash, and consumes it. False at a \c that stops.
// Without `utf8`, a \u beyond ASCII stays an escape.
bool decode_escape(std::string_view& text, EscapeStyle style, String& out, bool utf8 = true);
bool decode_escapes(std::string_view text, EscapeStyle style, String& out, bool utf8 = true);

// Each falls back to $'...' for text that cannot be printed.
void quote_single(std::string_view text, String& out, bool utf8 = true);     // 'a b', as ${x@Q} does
void quote_double(std::string_view text, String& out, bool utf8 = true);     // "a b", as declare -p does
void quote_backslash(std::string_view text, String& out, bool utf8 = true);  // a\ b, as printf %q does
void quote_when_needed(std::string_view text, String& out);                  // as set does
// 'a b' whatever the text holds, as alias and trap do.
void quote_verbatim(std::string_view text, String& out);
// As xtrace does, which keeps a tab or a newline as it is.
void quote_for_trace(std::string_view text, String& out);
bool needs_quoting(std::string_view text);
// A name for a message: as it is, unless it cannot be printed.
String printable_name(std::string_view name);

// What expanded text is about to become. Its quoted parts must stay literal there.
enum class TextUse : uint8_t { Plain, Glob, Regex, Replacement, Key };
void append_literal(std::string_view text, TextUse use, String& out);
// Whether that would escape nothing.
bool is_literal(std::string_view text, TextUse use);

}  // namespace fuelsh
