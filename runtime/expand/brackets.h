// The [...] of a shell pattern.
#pragma once

#include "runtime/base/function_ref.h"
#include "runtime/base/unicode.h"

namespace fuelsh {

// Reads the bracket expression that `text` starts with, and reports its members. Gives its length, or 0 if it is not
// closed.
size_t read_brackets(std::string_view text, bool utf8, FunctionRef<void(char32_t low, char32_t high)> on_range,
                     FunctionRef<void(CharClass)> on_class);

inline bool is_negated(std::string_view brackets) {
  return brackets.size() > 1 && (brackets[1] == '!' || brackets[1] == '^');
}

}  // namespace fuelsh
