#pragma once

#include "runtime/process/spawn.h"

namespace fuelsh {

// As run_command, and gathers the command's stdout as $(...) does. `prepare` sees the child with stdout in place.
inline Status capture_command(Process& parent, Operands command, Bytes& output, FunctionRef<void(Process&)> prepare) {
  const Ref<Pipe> pipe = make<Pipe>(parent.scheduler(), SIZE_MAX);
  pipe->hold_for_capture();
  const Status status = run_command(parent, command, [&](Process& child) {
    child.descriptors.set(1, pipe->open(false, true));
    prepare(child);
  });
  output = pipe->take_capture();
  return status;
}

}  // namespace fuelsh
