// Compiled apart, so that a new version changes no other file's command.
#include "runtime/base/version.h"

namespace fuelsh {

const char* release_version() { return FUELSH_VERSION; }

}  // namespace fuelsh
