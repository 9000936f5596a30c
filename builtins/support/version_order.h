#pragma once

#include <string_view>

namespace fuelsh {

// The order of `ls -v` and `sort -V`: negative, zero or positive. The caller charges for the bytes.
int compare_versions(std::string_view a, std::string_view b);

}  // namespace fuelsh
