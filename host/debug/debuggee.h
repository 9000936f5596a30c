// A run that can go backwards. It goes back by replaying from its start, which repeats no output and no request.
#pragma once

#include <fuelsh/sandbox.hpp>
#include <set>

#include "runtime/base/function_ref.h"

namespace fuelsh::cli {

class Debuggee {
 public:
  Debuggee(SandboxOptions sandbox, std::string script, RunOptions options);

  Run& run() { return run_; }
  // By the name that Run::file gives.
  void set_breakpoints(const std::string& file, std::set<int> lines);
  bool is_at_breakpoint() const;

  // These need it to be stopped at a line. Each goes to the last such line before this one, or else to the first.
  // One that is not inside a call made from here.
  void step_back();
  void go_back_to_breakpoint();

 private:
  void go_back_to(FunctionRef<bool()> is_wanted);
  void replay_to(uint64_t line, FunctionRef<void()> at_each);

  SandboxOptions sandbox_;
  RunOptions replaying_;
  Run run_;
  std::map<std::string, std::set<int>> breakpoints_;
  std::string furthest_;  // a checkpoint
  uint64_t furthest_line_ = 0;
};

// The lines that a run can stop at, in order.
std::vector<int> lines_with_commands(std::string script);

}  // namespace fuelsh::cli
