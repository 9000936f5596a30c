// The packs that a host adds to a sandbox.
#pragma once

#include <fuelsh/sandbox.hpp>

namespace fuelsh {

// Gives the sandbox the commands of each of `options.packs`.
void add_packs(Sandbox& sandbox, const SandboxOptions& options);
// For a process that is about to lose sight of the host's files: loads those, and all that are installed, and gives
// the descriptors that it must keep for them.
std::vector<int> load_all_packs(const SandboxOptions& options);

}  // namespace fuelsh
