#include "host/cli/arguments.h"

namespace fuelsh::cli {

int run_profile(CommandLine& /*command*/) { throw Error("profile: not built yet"); }

}  // namespace fuelsh::cli
