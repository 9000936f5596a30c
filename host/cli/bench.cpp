#include "host/cli/arguments.h"

namespace fuelsh::cli {

int run_bench(const CommandLine& /*command*/) { throw Error("bench: not built yet"); }

}  // namespace fuelsh::cli
