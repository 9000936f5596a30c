// What the tests of the profiler share.
#pragma once

#include "tests/support.h"

namespace fuelsh::test {

inline Profile profile_of(const std::string& script, const SandboxOptions& options = {}) {
  return *Sandbox(options).run(script, {.profile = true}).profile;
}

}  // namespace fuelsh::test
