// Everything that a subshell inherits and may change without its parent seeing. Copying it is constant time.
//
// This is data alone. The rules for changing it belong to its owners, which are members of Shell (shell.h).
#pragma once

#include "runtime/state/argument_stack.h"
#include "runtime/state/cautions.h"
#include "runtime/state/commands.h"
#include "runtime/state/options.h"
#include "runtime/state/traps.h"
#include "runtime/state/variable.h"

namespace fuelsh {

// What $_ holds. The common values are named, so that a command's whole result is one store.
enum class LastArgument : int32_t { Stored, Empty, Bracket, Colon, True, False };

struct alignas(8) LastCommand {
  static constexpr int16_t kPipeline = -1;

  int16_t status = 0;
  int16_t pipe_status = 0;  // PIPESTATUS's only element, or kPipeline
  LastArgument argument = LastArgument::Stored;
};

// $1 and on. A function's stay where its caller put them; others are in `owner`.
struct Positionals {
  std::span<const Value> items;
  Ref<Array> owner;
};

// What $RANDOM comes from. A shell seeds it when it is first read, and so does each subshell.
struct RandomSequence {
  uint32_t seed = 0;
  int32_t last = 0;
  bool seeded = false;
};

struct ShellState {
  explicit ShellState(const SlotTable<Variable>& initial) : variables(initial) {}
  // Between runs, for threads to share. A member that a script can change also belongs in a snapshot.
  void freeze(Freezer& freezer) const;

  SlotTable<Variable> variables;
  LastCommand last;
  Cautions cautions;
  bool utf8 = true;
  char source_flag = 0;  // c or s, for $-
  bool interactive = false;
  bool in_debug_trap = false;
  bool called_sh = false;  // never the sandbox's own shell
  ShellOptions options = ShellOptions::initial();
  Positionals arguments;
  CommandTables commands;
  Traps traps;

  int loop_depth = 0;
  int source_depth = 0;
  int subshell_depth = 0;
  int shell_pid = 0;
  int parent_pid = 0;
  int last_background = 0;
  RandomSequence random;
  size_t option_offset = 0;  // how far getopts is into a cluster
  Nanoseconds seconds_origin = 0;

  Value last_argument;
  Value pipe_statuses;
  Value name;                             // $0
  Value command_string = Value::unset();  // of -c
  Value directory;                        // the logical working directory
  Cow<Vector<Value>> directory_stack;     // below the working directory, nearest last

  // This ends with the run.
  ArgumentStack argument_stack;
};

}  // namespace fuelsh
