// The order of `ls -v` and `sort -V`.
#pragma once

#include <string_view>

#include "runtime/base/memory.h"

namespace fuelsh {

// Such keys compare as plain bytes.
void append_version_key(std::string_view text, String& out);
// Negative, zero or positive.
int compare_versions(std::string_view a, std::string_view b);

}  // namespace fuelsh
