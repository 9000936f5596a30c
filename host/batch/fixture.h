// The files that every job of a batch starts with.
#pragma once

#include <list>
#include <mutex>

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
  bool suits(const SandboxOptions& job, std::string_view owner) const;

 private:
  Sandbox holder_;
  std::optional<Freezer> freezer_;
};

// A batch's mounts and files, laid over each root and given to each owner that its jobs ask for. Threads may share it.
class Fixtures {
 public:
  explicit Fixtures(const SandboxOptions& defaults);

  const Tree& tree_for(const SandboxOptions& job) const;

 private:
  SandboxOptions defaults_;
  std::string usual_owner_;
  Fixture usual_;
  mutable std::mutex mutex_;
  mutable std::list<Fixture> others_;  // at most one for each account of each image
};

}  // namespace fuelsh
