// What the VM tells a profiler, besides what the runtime does.
#pragma once

#include "runtime/task/profiler.h"
#include "runtime/task/scheduler.h"
#include "vm/frame.h"

namespace fuelsh {

// Whoever sets Scheduler::profiler sets it to one of these.
class CodeProfiler : public Profiler {
 public:
  static CodeProfiler* of(const Scheduler& scheduler) { return static_cast<CodeProfiler*>(scheduler.profiler); }

  virtual void enter_function(std::string_view name) = 0;
  virtual void enter_frame(const Frame& frame) = 0;
  // For work on behalf of the frame's next command, whose instructions have yet to run.
  virtual void enter_next_command(const Frame& frame) = 0;
  // The next charge pays for the instructions from `first` to the frame's pc.
  virtual void paying_for(const Frame& frame, const Instruction* first) = 0;

 protected:
  ~CodeProfiler() = default;
};

}  // namespace fuelsh
