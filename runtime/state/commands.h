// What a command's name means: an alias, a function, a builtin or a file.
//
// Functions and builtins are found by the name's slot (names.h), so calling one searches nothing. A file is looked for
// along PATH, and the answer is *hashed*: remembered until PATH changes. Aliases belong to the parser, which notices
// that they have changed by their version.
//
// A few builtins are compiled to instructions of their own. While a function or `enable -n` overrides one of those,
// Cautions::kOverriddenBuiltin holds, and the instructions make an ordinary call:
//
//     true() { echo mine; }; true      # prints "mine"
#pragma once

#include "runtime/base/slot_table.h"
#include "runtime/state/arrays.h"
#include "runtime/state/names.h"

namespace fuelsh {

inline constexpr std::string_view kInlinedBuiltins[] = {":", "true", "false", "[", "test", "local"};

// The VM supplies the code.
struct FunctionBody : Container {
  virtual String print(std::string_view name) const = 0;

  Value file;
  int line = 0;
};

struct Function {
  enum Flags : uint8_t { kExported = 1, kReadOnly = 2, kTraced = 4, kBuiltinDisabled = 8 };

  bool has(uint8_t wanted) const { return (flags & wanted) != 0; }

  Ref<FunctionBody> body;
  uint8_t flags = 0;
};

struct HashedCommand {
  Value path;
  int64_t hits = 0;
};

// What `complete` was told about a command.
struct Completion {
  uint8_t options = 0;  // a bit for each -o
  Value sources;        // the other options, as they are listed
};

// dash's builtin of that name, or null.
using DashBuiltinFinder = const Builtin* (*)(std::string_view name);

// The part of ShellState that Commands owns. Only a snapshot has other business with it.
struct CommandTables {
  // Brings `overridden` up to date after a change to `functions[slot]`.
  void note_change(Slot slot, const Names& names);
  void freeze(Freezer& freezer) const;

  SlotTable<Function> functions;
  Cow<StringMap<Value>> aliases;
  Cow<StringMap<HashedCommand>> hashed;
  Cow<StringMap<Completion>> completions;
  DashBuiltinFinder dash_builtin = nullptr;  // null in bash, which the sandbox's own shell always is
  uint32_t alias_version = 0;
  uint32_t overridden = 0;  // a bit for each of kInlinedBuiltins
};

class Commands {
 public:
  Commands(Shell& shell, CommandTables& tables, const Names& names) : shell_(shell), tables_(tables), names_(names) {}

  // Each `find` gives null if there is none.
  const Function* find_function(Slot slot) const {
    const SlotTable<Function>& functions = tables_.functions;
    return slot < functions.size() && functions[slot].body ? &functions[slot] : nullptr;
  }
  // A null `body` removes the function, and its attributes.
  void set_function(Slot slot, Ref<FunctionBody> body);
  void change_flags(Slot slot, uint8_t on, uint8_t off);
  // By name; only those with one of `flags`, if any are given.
  Vector<Slot> sorted_functions(uint8_t flags = 0) const;

  const Builtin* find_builtin(Slot slot) const {
    if (tables_.dash_builtin != nullptr) [[unlikely]]
      return tables_.dash_builtin(names_[slot].name.view());
    const SlotTable<Function>& functions = tables_.functions;
    return slot < functions.size() && functions[slot].has(Function::kBuiltinDisabled) ? nullptr : names_[slot].builtin;
  }

  // The file that `name` runs. With `remember`, this counts as a use of its hashed path.
  std::optional<String> find_program(std::string_view name, bool remember);
  const HashedCommand* find_hashed(std::string_view name) const;
  const StringMap<HashedCommand>* hashed() const { return tables_.hashed.get(); }
  void hash(std::string_view name, HashedCommand command) { tables_.hashed.edit()[name] = std::move(command); }
  // Whether a script may hash a name to `path`; if not, it says why. A restricted shell has only what PATH leads to.
  bool may_hash(std::string_view path, std::string_view complainer);
  // BASH_CMDS, which is also the order that `hash` lists them in.
  Ref<Assoc> hashed_paths() const;
  bool forget_hashed(std::string_view name) { return tables_.hashed.edit().erase(name); }
  void forget_all_hashed() { tables_.hashed.reset(); }

  const Value* find_alias(std::string_view name) const;
  const StringMap<Value>* aliases() const { return tables_.aliases.get(); }
  uint32_t alias_version() const { return tables_.alias_version; }
  void set_alias(std::string_view name, std::string_view text);
  bool remove_alias(std::string_view name);
  void remove_all_aliases();

  const StringMap<Completion>* completions() const { return tables_.completions.get(); }
  StringMap<Completion>& edit_completions() { return tables_.completions.edit(); }

 private:
  void function_changed(Slot slot);

  Shell& shell_;
  CommandTables& tables_;
  const Names& names_;
};

}  // namespace fuelsh
