// The operators of ${...}, on one string.
#pragma once

#include "runtime/base/characters.h"
#include "runtime/expand/pattern.h"
#include "runtime/state/shell.h"

namespace fuelsh {

enum class ReplaceScope : uint8_t { First, All, Prefix, Suffix };

Value trim(const Value& value, const Pattern& pattern, bool at_end, bool longest);
// In `replacement`, a backslash protects & and itself; with `ampersand`, a bare & is the match.
Value replace(const Value& value, const Pattern& pattern, std::string_view replacement, ReplaceScope scope,
              bool ampersand);
// Nothing if a negative length ends before the offset.
std::optional<std::string_view> substring(const Characters& text, int64_t offset, std::optional<int64_t> length);
// `how` is ^, a comma or ~. An empty pattern matches any character.
Value change_case(const Value& value, const Pattern& pattern, char how, bool all);
// The backslash escapes of PS1, PS4 and ${x@P}, then the expansions.
Value expand_prompt(Shell& shell, std::string_view prompt);

}  // namespace fuelsh
