// Writes a tree in Hyperscan's syntax. It speaks of bytes, so in UTF-8 it suits ASCII text only.
#pragma once

#include <optional>

#include "runtime/regex/syntax.h"

namespace fuelsh::re {

// Nothing if the tree has more than characters, choices and repeats of what cannot be empty.
std::optional<String> exported(const Syntax& syntax);

}  // namespace fuelsh::re
