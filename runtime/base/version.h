#pragma once

#include <string_view>

namespace fuelsh {

const char* release_version();  // from meson.build
inline constexpr std::string_view kBashVersion = "5.2.15(1)-release";

}  // namespace fuelsh
