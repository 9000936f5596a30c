// The implementations of Regex, among which compile_regex picks.
#pragma once

#include "runtime/regex/syntax.h"

namespace fuelsh::re {

// For one fixed string.
Ref<Regex> literal_regex(std::string_view text, bool ignore_case);
// For several, none with a newline. Null if it cannot serve these options.
Ref<Regex> literal_set(Kernel& kernel, std::span<const std::string_view> texts, const RegexOptions& options);
// For any tree.
Ref<Regex> tree_regex(Kernel& kernel, Syntax syntax);

}  // namespace fuelsh::re
