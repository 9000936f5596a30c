// The files that every job of a batch starts with.
#pragma once

#include "host/api/sandbox_core.h"
#include "runtime/base/freezer.h"

namespace fuelsh {

// A frozen tree, as the usual image is: a job starts from it in constant time, and pays only for what it changes.
class Fixture {
 public:
  // Makes the options' mounts and files, and reads each overlay into memory.
  explicit Fixture(const SandboxOptions& options);
  ~Fixture();

  const Tree& tree() const { return Internals::core(holder_).guest->kernel.tree; }

 private:
  Sandbox holder_;
  std::optional<Freezer> freezer_;
};

}  // namespace fuelsh
