// All that an idle sandbox keeps from run to run: what a fork shares, and what a snapshot holds.
#pragma once

#include "runtime/process/kernel.h"
#include "runtime/process/resource_limits.h"
#include "runtime/state/state.h"
#include "runtime/vfs/files.h"

namespace fuelsh {

struct SavedState {
  Tree tree;
  Names names;
  ShellState shell;
  Timeline timeline;
  uint64_t random = 0;
  int last_pid = 0;
  Identity identity;
  Cow<History> history;
  WorkingDirectory cwd{};
  uint32_t umask = 0;
  Credentials who;
  uint64_t ignored_signals = 0;
  uint64_t caught_signals = 0;
  ResourceLimits resource_limits;
};

}  // namespace fuelsh
