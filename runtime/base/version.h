#pragma once

#include <string_view>

namespace fuelsh {

inline constexpr std::string_view kVersion = FUELSH_VERSION;  // from meson.build
inline constexpr std::string_view kBashVersion = "5.2.15(1)-release";

}  // namespace fuelsh
