// Stands in for the rest of this room where no library can be loaded.
#include "runtime/process/spawn.h"
#include "wasi/run.h"

namespace fuelsh::wasi {

Pack::Loaded Pack::load(const std::string& /*path*/) {  // lint: uncounted
  return {.error = "this build of fuelsh has no packs; the command and the C and Python libraries do"};
}

Pack::Loaded Pack::load_installed(std::string_view /*name*/) { return load({}); }

Status run_pack(Process& /*process*/, const Pack& /*pack*/, Operands /*arguments*/) { return kNotFound; }

}  // namespace fuelsh::wasi
