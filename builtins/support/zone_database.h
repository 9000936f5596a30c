// The host's tz database: the only host files that a script can reach without a mount (L-TIME-001).
#pragma once

#include "runtime/task/scheduler.h"

namespace fuelsh {

// The TZif file of a zone such as Europe/Paris; empty if there is none.
String read_zone_file(Scheduler& scheduler, std::string_view name);

}  // namespace fuelsh
