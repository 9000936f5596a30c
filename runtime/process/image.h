#pragma once

#include "runtime/process/registry.h"
#include "runtime/vfs/tree.h"

namespace fuelsh {

inline constexpr Nanoseconds kDefaultEpoch = 1'767'225'600 * kSecond;  // 2026-01-01T00:00:00Z
inline constexpr std::string_view kHomeDirectory = "/home/user";

// Fills an empty tree with what a fresh sandbox has: /tmp, /dev, a home, and a file for each utility.
void populate_image(Tree& tree, const Registry& registry);

}  // namespace fuelsh
