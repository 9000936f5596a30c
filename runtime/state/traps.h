// What `trap` has set: a text for each condition. (A limit that stops a run is also called a trap, and is not this.)
//
// A condition is a signal's number, or EXIT, DEBUG, ERR or RETURN. Those four are run by the shell itself
// (vm/trap_runner.h), and only while they are *active*. A function or a subshell keeps its caller's texts and turns the
// bits off, so that entering one copies nothing:
//
//     trap 'echo bye' EXIT; (trap -p)     # lists the parent's trap, and does not run it
#pragma once

#include "runtime/base/map.h"
#include "runtime/base/value.h"
#include "runtime/task/signals.h"

namespace fuelsh {

inline constexpr int kExitTrap = 0, kDebugTrap = kSignalCount, kErrorTrap = kSignalCount + 1,
                     kReturnTrap = kSignalCount + 2;

// A set of the four conditions that are not signals.
using TrapSet = uint8_t;
constexpr TrapSet trap_bit(int condition) {
  return condition == kExitTrap ? 8 : condition >= kDebugTrap ? static_cast<TrapSet>(1 << (condition - kDebugTrap)) : 0;
}
inline constexpr TrapSet kEveryTrap = 15;

// Change it through Shell::set_trap and HiddenTraps, which keep the cautions and the process's signals in step.
class Traps {
 public:
  using Actions = Map<int, Value>;

  // Null for the default action, and empty text for a signal that is ignored.
  const Value* find(int condition) const;
  const Cow<Actions>& actions() const { return actions_; }
  TrapSet active() const { return active_; }
  bool is_active(int condition) const { return (active_ & trap_bit(condition)) != 0; }

  // A signal that was ignored when the shell started can be neither trapped nor reset.
  bool is_fixed(int signal) const { return (fixed_ & signal_bit(signal)) != 0; }
  void fix_as_ignored(uint64_t signals);

  // An unset `action` restores the default.
  void set(int condition, Value action);
  void deactivate(TrapSet traps) { active_ &= static_cast<TrapSet>(~traps); }
  void activate(TrapSet traps) { active_ |= traps; }
  // Only `inherited` stay active. The rest are still listed, until the subshell sets a trap of its own.
  void enter_subshell(TrapSet inherited) {
    active_ &= inherited;
    are_parents_ = true;
  }

  bool are_parents() const { return are_parents_; }

  void freeze(Freezer& freezer) const;

 private:
  Cow<Actions> actions_;
  uint64_t fixed_ = 0;
  TrapSet active_ = 0;
  bool are_parents_ = false;
};

}  // namespace fuelsh
