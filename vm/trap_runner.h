// Runs the script's EXIT, ERR, DEBUG and RETURN traps and its signals' handlers, whose texts are in ShellState::traps.
//
// A trap runs as an `eval` would, where the script has got to, and leaves `$?`, `$_` and PIPESTATUS as it found them.
// Only a handler can set itself off, and while any trap runs BASH_COMMAND stays what it was:
//
//     trap 'false; echo "$BASH_COMMAND"' ERR; test 1 = 2      # prints "test 1 = 2", once
#pragma once

#include <optional>

#include "runtime/process/registry.h"
#include "runtime/state/traps.h"
#include "vm/unit.h"

namespace fuelsh {

class Vm;

class TrapRunner {
 public:
  explicit TrapRunner(Vm& vm) : vm_(vm) {}
  TrapRunner(Vm& vm, const TrapRunner& parent)
      : vm_(vm), command_(parent.command_), running_(parent.running_ & ~trap_bit(kExitTrap)) {}

  // Does nothing unless that trap is active. LINENO is `line`, or else the running command's. Gives the trap's status.
  Status run(int condition, std::optional<int> line = {});
  // Runs the DEBUG trap. Under extdebug, one that fails refuses the command, and status 2 also returns from a function.
  bool allows_command(std::optional<int> line = {});
  // The same as a function begins, whose frame is the top one.
  bool allows_function(int line);
  // A function is about to fail, and the ERR trap will want to name the command in it that did.
  void note_failure_in_function();
  // The traps that a call of this function does not inherit.
  TrapSet hidden_from_function(bool traced) const;

  // BASH_COMMAND.
  CommandPlace command() const;
  // What `$?` was when the running trap began.
  std::optional<Status> status_before() const { return status_before_; }

 private:
  Vm& vm_;
  std::optional<CommandPlace> command_;
  CommandPlace failed_command_;
  std::optional<Status> status_before_;
  TrapSet running_ = 0;
};

}  // namespace fuelsh
