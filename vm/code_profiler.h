// What the VM tells a profiler, besides what the runtime does.
#pragma once

#include "runtime/task/profiler.h"
#include "runtime/task/scheduler.h"
#include "vm/frame.h"

namespace fuelsh {

// Whether the instruction begins something that counts as a line's running. Defining a function does not.
inline bool begins_command(const Instruction& instruction) {
  return instruction.has(Instruction::kStartsCommand) || instruction.op == Op::ForNext || instruction.op == Op::Select;
}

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
  // The frame's pc is at an instruction that `begins_command`. It may hold the run.
  virtual void before_command(const Frame& /*frame*/) {}

  bool wants_commands = false;  // only then is that called

 protected:
  ~CodeProfiler() = default;
};

}  // namespace fuelsh
