// Everything that a subshell inherits and may change without its parent seeing. Copying it is constant time.
#pragma once

#include "runtime/base/slot_table.h"
#include "runtime/state/arrays.h"
#include "runtime/state/names.h"
#include "runtime/state/options.h"
#include "runtime/task/signals.h"

namespace fuelsh {

struct Shadowed;

struct Variable {
  enum Flags : uint32_t {
    kReadOnly = 1 << 0,
    kInteger = 1 << 1,
    kLowerCase = 1 << 2,
    kUpperCase = 1 << 3,
    kCapitalized = 1 << 4,
    kNameRef = 1 << 5,
    kIndexed = 1 << 6,
    kAssociative = 1 << 7,
    kComputed = 1 << 8,  // as RANDOM is; it holds no value
    kWatched = 1 << 9,   // as PATH is
    kExported = 1 << 10,
    kTraced = 1 << 11,
    kLocal = 1 << 12,
    kTemporary = 1 << 13,  // from x=1 before a command
    kDeclared = 1 << 14,   // it exists even while it has no value

    kCaseFlags = kLowerCase | kUpperCase | kCapitalized,
    kArrayFlags = kIndexed | kAssociative,
    // With any of these, an assignment is more than a store.
    kAssignHooks = kExported - 1,
  };

  // As declare spells them, in its order.
  static constexpr std::pair<uint32_t, char> kLetters[] = {
      {kIndexed, 'a'}, {kAssociative, 'A'}, {kInteger, 'i'},     {kNameRef, 'n'},   {kReadOnly, 'r'},
      {kTraced, 't'},  {kExported, 'x'},    {kCapitalized, 'c'}, {kLowerCase, 'l'}, {kUpperCase, 'u'}};

  bool has(uint32_t wanted) const { return (flags & wanted) != 0; }
  bool exists() const { return !value.is_unset() || (flags & ~kWatched) != 0; }
  // Stores a set value over whatever was there. Readers trust the flags to tell what kind of value it is.
  void overwrite(Value given) {
    flags &= ~uint32_t{kArrayFlags | kComputed};
    if (!given.is_scalar()) flags |= given.tag() == Value::kAssoc ? kAssociative : kIndexed;
    value = std::move(given);
  }

  Value value = Value::unset();
  uint32_t flags = 0;
  uint32_t scope = 0;   // 0 is global
  Ref<Shadowed> outer;  // the variable of the same name that this one hides
};

struct Shadowed : Counted {
  // Frees a long chain without recursing.
  static void destroy(Shadowed* link) {
    while (link != nullptr) {
      Shadowed* next = link->variable.outer.leak();
      delete link;
      link = next != nullptr && next->drop() ? next : nullptr;
    }
  }

  Variable variable;
};

void freeze_variables(const SlotTable<Variable>& variables, Freezer& freezer);

// The VM supplies the code.
struct FunctionBody : Container {
  virtual String print(std::string_view name) const = 0;

  Value file;
  int line = 0;
};

struct Function {
  enum Flags : uint8_t { kExported = 1, kReadOnly = 2, kTraced = 4, kBuiltinDisabled = 8 };

  Ref<FunctionBody> body;
  uint8_t flags = 0;
};

// Conditions for `trap`, after the signals.
inline constexpr int kExitTrap = 0, kDebugTrap = kSignalCount, kErrorTrap = kSignalCount + 1,
                     kReturnTrap = kSignalCount + 2;
constexpr uint8_t trap_bit(int condition) {
  return condition == kExitTrap ? 8 : condition >= kDebugTrap ? static_cast<uint8_t>(1 << (condition - kDebugTrap)) : 0;
}

struct HashedCommand {
  Value path;
  int64_t hits = 0;
};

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

struct ShellState {
  explicit ShellState(const SlotTable<Variable>& initial) : variables(initial) {}
  // Between runs, for threads to share. A member that a script can change also belongs in a snapshot.
  void freeze(Freezer& freezer) const;

  SlotTable<Variable> variables;
  LastCommand last;
  // The one flag that sends every instruction down its careful path: xtrace, a DEBUG trap, an overridden builtin...
  bool watching = false;
  bool utf8 = true;
  bool builtin_overridden = false;
  bool traps_are_parents = false;  // `trap` still lists them, until the subshell sets one
  uint8_t active_traps = 0;        // of trap_bit
  char source_flag = 0;            // c or s, for $-
  bool interactive = false;
  ShellOptions options = ShellOptions::initial();
  Positionals arguments;
  SlotTable<Function> functions;

  uint32_t scope = 0;           // the innermost
  uint32_t function_scope = 0;  // where `local` puts variables; 0 outside a function
  int loop_depth = 0;
  int source_depth = 0;
  int subshell_depth = 0;
  int trace_depth = 0;
  int shell_pid = 0;
  int parent_pid = 0;
  int last_background = 0;
  uint32_t random_seed = 0;
  int32_t last_random = 0;
  uint32_t alias_version = 0;
  size_t option_offset = 0;  // how far getopts is into a cluster
  Nanoseconds seconds_origin = 0;

  Value last_argument;
  Value pipe_statuses;
  Value name;                             // $0
  Value command_string = Value::unset();  // of -c
  Value directory;                        // the logical working directory
  Cow<StringMap<Value>> aliases;
  Cow<StringMap<HashedCommand>> hashed;
  Cow<Map<int, Value>> traps;
  Cow<Vector<Value>> directory_stack;  // below the working directory, nearest last
};

}  // namespace fuelsh
