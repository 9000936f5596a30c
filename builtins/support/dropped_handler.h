#pragma once

#include "runtime/process/process.h"

namespace fuelsh {

// Before sending a signal: if bash would run a handler for it, the result says that we did not (L-SIG-001).
inline void note_dropped_handler(Process& sender, int pid, int signal) {
  const SignalTarget* target = sender.scheduler().find_process(pid);
  if (target == nullptr || signal == 0 || signal == kSigKill || (target->caught & signal_bit(signal)) == 0) return;
  sender.kernel().note_unsupported(sender.name, "running a signal's handler (L-SIG-001)");
}

// Likewise for STOP, TSTP, TTIN and TTOU, which stop nothing.
inline void note_dropped_stop(Process& sender, int signal) {
  if (signal >= 19 && signal <= 22) sender.kernel().note_unsupported(sender.name, "stopping a process (L-PROC-002)");
}

}  // namespace fuelsh
