// The backslash escapes of sed's patterns, replacements and texts.
#pragma once

#include "builtins/sed/script.h"

namespace fuelsh::sed {

// Whether \c is followed by an escape other than \\, which is an error.
bool has_escape_after_control(std::string_view text);
// Decodes \n, \t, \xHH and their kind; other escapes stay for the regular expression.
String decode_pattern(std::string_view text, const Settings& settings);
// The same, but any other escape stands for its character.
String decode_text(std::string_view text);
void parse_replacement(std::string_view text, bool posix, Substitution& substitution);
// Nothing when the two differ in length.
std::optional<Transliteration> parse_transliteration(std::string_view from, std::string_view to, bool utf8);

}  // namespace fuelsh::sed
