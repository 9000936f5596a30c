// What s, y and l make of a text.
#pragma once

#include "builtins/sed/script.h"
#include "builtins/sed/space.h"

namespace fuelsh::sed {

// False, with nothing useful in `out`, when nothing was replaced.
bool substitute(const Substitution& substitution, const Regex& regex, std::string_view text, bool utf8, Space& out);
void transliterate(const Transliteration& table, Space& space);
void list_unambiguously(std::string_view text, size_t width, char delimiter, Writer& out);

}  // namespace fuelsh::sed
