#include "host/cli/arguments.h"

namespace fuelsh::cli {

int run_analyze(CommandLine& /*command*/) { throw Error("analyze: not built yet"); }

}  // namespace fuelsh::cli
