#pragma once

#include <string_view>

#include "runtime/base/memory.h"

namespace fuelsh {

// The start of a piece of a script, fit for one line of a terminal: what cannot be printed is escaped.
void append_excerpt(std::string_view text, size_t most_characters, String& out);

}  // namespace fuelsh
