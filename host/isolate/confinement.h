// What a worker process gives up before it sees a script. docs/security.md says what that promises.
#pragma once

#include <fuelsh/sandbox.hpp>

#include "host/isolate/readable_files.h"

namespace fuelsh {

inline constexpr std::string_view kNoLandlock =
    "--isolate: this kernel offers no Landlock, so nothing stops a worker from reading the host's files";

// It is prepared once, and entered by each worker.
class Confinement {
 public:
  // For a worker that has one sandbox of these options at a time. Throws Error if they cannot be honoured.
  explicit Confinement(const SandboxOptions& options, const std::string& ca_file = {});

  bool limits_reading() const { return readable_.enforced(); }
  // How much a worker may map beyond what it starts with; kNoLimit if a script's own memory or output has no limit.
  uint64_t memory() const { return memory_; }
  // One that must stay open for `enter`, which closes it; or -1.
  int descriptor() const { return readable_.descriptor(); }
  // For good. The process must have one thread.
  void enter() const;

 private:
  bool network_;
  uint64_t memory_;
  ReadableFiles readable_;
};

// Those that sandboxes of these options read their mounts and packs through.
std::vector<int> needed_descriptors(const SandboxOptions& options);

}  // namespace fuelsh
