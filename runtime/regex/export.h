// Writes a tree in the syntax that RE2 and Hyperscan share. It speaks of bytes, so in UTF-8 it suits ASCII text only.
#pragma once

#include <optional>

#include "runtime/regex/syntax.h"

namespace fuelsh::re {

// Nothing if the tree has what they lack or treat differently: back-references, \<, or a repeat of what may be empty.
std::optional<String> exported(const Syntax& syntax);

}  // namespace fuelsh::re
