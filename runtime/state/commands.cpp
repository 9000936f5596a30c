#include "runtime/state/commands.h"

#include <algorithm>

#include "runtime/base/freezer.h"
#include "runtime/process/spawn.h"
#include "runtime/state/shell.h"

namespace fuelsh {

void CommandTables::note_change(Slot slot, const Names& names) {
  if (names[slot].builtin == nullptr) return;
  const auto* inlined = std::ranges::find(kInlinedBuiltins, names[slot].builtin->name);
  if (inlined == std::end(kInlinedBuiltins)) return;
  const uint32_t bit = 1U << (inlined - std::begin(kInlinedBuiltins));
  overridden =
      functions[slot].body || functions[slot].has(Function::kBuiltinDisabled) ? overridden | bit : overridden & ~bit;
}

void CommandTables::freeze(Freezer& freezer) const {
  functions.freeze(freezer, [&](const Function& function) { freezer.freeze(function.body.get()); });
  aliases.freeze(freezer, [&](const StringMap<Value>& table) {
    for (const auto& entry : table) {
      freezer.freeze(entry.key);
      freezer.freeze(entry.value);
    }
  });
  completions.freeze(freezer, [&](const StringMap<Completion>& table) {
    for (const auto& entry : table) {
      freezer.freeze(entry.key);
      freezer.freeze(entry.value.sources);
    }
  });
  hashed.freeze(freezer, [&](const StringMap<HashedCommand>& table) {
    for (const auto& entry : table) {
      freezer.freeze(entry.key);
      freezer.freeze(entry.value.path);
    }
  });
}

void Commands::function_changed(Slot slot) {
  if (names_[slot].builtin == nullptr) return;
  tables_.note_change(slot, names_);
  shell_.update_cautions();
}

void Commands::set_function(Slot slot, Ref<FunctionBody> body) {
  tables_.functions.grow_to(slot + 1);
  Function& function = tables_.functions.edit(slot);
  if (!body) function.flags &= Function::kBuiltinDisabled;
  function.body = std::move(body);
  function_changed(slot);
}

void Commands::change_flags(Slot slot, uint8_t on, uint8_t off) {
  tables_.functions.grow_to(slot + 1);
  Function& function = tables_.functions.edit(slot);
  function.flags = static_cast<uint8_t>((function.flags | on) & ~off);
  function_changed(slot);
}

Vector<Slot> Commands::sorted_functions(uint8_t flags) const {
  Vector<Slot> slots;
  charge_for_names(tables_.functions.size());
  for (Slot slot = 0; slot < tables_.functions.size(); ++slot) {
    const Function* function = find_function(slot);
    if (function != nullptr && (flags == 0 || function->has(flags))) slots.push_back(slot);
  }
  names_.sort(slots);
  return slots;
}

const HashedCommand* Commands::find_hashed(std::string_view name) const {
  return hashed() != nullptr ? hashed()->find(name) : nullptr;
}

std::optional<String> Commands::find_program(std::string_view name, bool remember) {
  if (contains(name, '/')) return String(name);
  // A subshell's additions would die with it, and would cost it a copy of the table.
  const bool keeps =
      remember && shell_.option(ShellOption::HashAll) && (shell_.state.subshell_depth == 0 || tables_.hashed.owned());
  Files& files = shell_.process.files;
  if (const HashedCommand* known = find_hashed(name)) {
    String path(known->path.view());
    if (!(shell_.option(ShellOption::CheckHash) || shell_.option(ShellOption::Posix)) || files.stat(path)) {
      if (keeps) ++tables_.hashed.edit()[name].hits;
      return path;
    }
  }
  Value search_path = shell_.read(slot::kPath);
  if (search_path.str().empty()) return String(name);  // it is tried as a file, with no handler if it is missing
  std::optional<String> path = fuelsh::find_program(files, search_path.str(), name);
  if (path && keeps && !shell_.variable(slot::kPath).has(Variable::kTemporary)) hash(name, {Value(*path), 1});
  return path;
}

bool Commands::may_hash(std::string_view path, std::string_view complainer) {
  if (!shell_.is_restricted() || (!contains(path, '/') && find_program(path, false))) return true;
  shell_.error("{}{}: {}", complainer, path, contains(path, '/') ? "restricted" : "not found");
  return false;
}

Ref<Assoc> Commands::hashed_paths() const {
  Ref<Assoc> table = make<Assoc>(Assoc::kCommandBuckets);
  if (hashed() == nullptr) return table;
  for (const auto& entry : *hashed()) table->at(entry.key.view()) = entry.value.path;
  return table;
}

const Value* Commands::find_alias(std::string_view name) const {
  return aliases() != nullptr ? aliases()->find(name) : nullptr;
}

void Commands::set_alias(std::string_view name, std::string_view text) {
  tables_.aliases.edit()[name] = Value(text);
  ++tables_.alias_version;
}

bool Commands::remove_alias(std::string_view name) {
  ++tables_.alias_version;
  return tables_.aliases.edit().erase(name);
}

void Commands::remove_all_aliases() {
  tables_.aliases.reset();
  ++tables_.alias_version;
}

}  // namespace fuelsh
