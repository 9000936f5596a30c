#pragma once

#include <string_view>

#include "runtime/base/function_ref.h"

namespace fuelsh {

// Brace expansion works on a word's source text, before any other: $a{b,c} reads $ab and $ac.
bool has_brace_expansion(std::string_view source);
// A backslash and a backquote lie between the letters of {Z..a}.
bool has_range_through_quotes(std::string_view source);
void expand_braces(std::string_view source, FunctionRef<void(std::string_view)> each);

}  // namespace fuelsh
