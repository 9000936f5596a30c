// How many threads a batch should start when it is not told.
#pragma once

#include <string>

namespace fuelsh {

// The cores that this process may use, which in a container or under taskset are not all of the machine's.
unsigned usable_cores();

// The least CPU quota of this process's control group and those above it, rounded up to whole cores; 0 if none has one.
// `root` is where /proc and /sys are.
unsigned cores_in_quota(const std::string& root);

}  // namespace fuelsh
