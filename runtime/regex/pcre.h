// PCRE2, metered: its memory through the counted allocator, its time through a callout before each item.
#pragma once

#include "runtime/regex/regex.h"

namespace fuelsh::re {

// `pattern` is in Perl syntax. The options whole_word and whole_line are not applied.
CompiledRegex pcre_regex(std::string_view pattern, const RegexOptions& options);

}  // namespace fuelsh::re
