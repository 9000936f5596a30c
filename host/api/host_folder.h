// What the rest of the host may know of a mounted folder.
#pragma once

#include <fuelsh/files.hpp>

namespace fuelsh {

// The folder's own descriptor, beneath which all its paths are opened.
int root_descriptor(const HostFolder& folder);

}  // namespace fuelsh
