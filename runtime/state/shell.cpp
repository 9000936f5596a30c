// Options, errors, traps and the lookup of commands.
#include "runtime/state/shell.h"

#include "runtime/process/spawn.h"

namespace fuelsh {

void Shell::set_option(ShellOption which, bool on) {
  const bool changed = option(which) != on;
  state.options.set(which, on);
  if (which == ShellOption::Posix && changed) {
    state.options.set(ShellOption::ExpandAliases, on || state.interactive);
    state.options.set(ShellOption::ShiftVerbose, on);
    if (on) state.options.set(ShellOption::InheritErrexit, true);
    Variable& mark = state.variables.edit(slot::kPosixlyCorrect);
    if (!on) mark.value = Value::unset();
    else if (mark.value.is_unset()) mark.overwrite(Value("y"));
  } else if (which == ShellOption::ExtDebug) {
    state.options.set(ShellOption::FuncTrace, on);
    state.options.set(ShellOption::ErrTrace, on);
  } else if (on && (which == ShellOption::Vi || which == ShellOption::Emacs)) {
    state.options.set(which == ShellOption::Vi ? ShellOption::Emacs : ShellOption::Vi, false);
  }
  update_watch();
}

void Shell::restore_options(size_t down_to) {
  owe(std::size(kShellOptions));
  for (const ShellOptionInfo& info : kShellOptions) {
    if (!info.is_shopt) set_option(info.option, saved_options[down_to][info.option]);
  }
  saved_options.resize(down_to);
}

void Shell::update_watch() {
  state.watching = option(ShellOption::XTrace) || option(ShellOption::AllExport) || option(ShellOption::NoCaseMatch) ||
                   option(ShellOption::NoExec) || state.builtin_overridden || process.machine().hooked ||
                   (state.active_traps & trap_bit(kDebugTrap)) != 0;
}

String Shell::option_letters() const {
  String letters;
  for (const char letter : std::string_view("abefhikmnptuvxBCEHPT")) {
    const std::optional<ShellOption> which = option_lettered(letter);
    if (which ? option(*which) : state.interactive) letters += letter;
  }
  if (state.source_flag != 0) letters += state.source_flag;
  owe(8 * price::kItem);
  return letters;
}

String Shell::option_names(bool shopt) const {
  String list;
  owe(std::size(kShellOptions));
  for (const ShellOptionInfo& info : kShellOptions) {
    if (info.is_shopt == shopt && option(info.option)) list.append(list.empty() ? "" : ":").append(info.name);
  }
  return list;
}

void Shell::abandon() {
  if (flow != Flow::None && flow != Flow::ArithmeticError) return;
  const bool arithmetic = std::exchange(flow, Flow::None) == Flow::ArithmeticError;
  if (option(ShellOption::Posix) || (option(ShellOption::ErrExit) && !arithmetic)) return fatal();
  state.last.status = 1;
  flow = Flow::Abandon;
}

void Shell::fatal(Status status) {
  if (flow != Flow::None) return;
  if (!state.interactive) return exit(status);
  state.last.status = static_cast<int16_t>(status);
  flow = Flow::Abandon;
}

const Builtin* Shell::find_builtin(Slot slot) const {
  const bool disabled =
      slot < state.functions.size() && (state.functions[slot].flags & Function::kBuiltinDisabled) != 0;
  return disabled ? nullptr : names[slot].builtin;
}

Function& Shell::edit_function(Slot slot) {
  state.functions.grow_to(slot + 1);
  // These have instructions of their own, which must now look before they act.
  for (const std::string_view fast : {":", "true", "false", "[", "test", "local"}) {
    state.builtin_overridden |= name_of(slot) == fast;
  }
  update_watch();
  return state.functions.edit(slot);
}

std::optional<String> Shell::find_program(std::string_view name, bool remember) {
  if (contains(name, '/')) return String(name);
  // A subshell's additions would die with it, and would cost it a copy of the table.
  const bool keeps = remember && option(ShellOption::HashAll) && (state.subshell_depth == 0 || state.hashed.owned());
  if (const HashedCommand* known = state.hashed.get() != nullptr ? state.hashed.get()->find(name) : nullptr) {
    String path(known->path.view());
    if (!(option(ShellOption::CheckHash) || option(ShellOption::Posix)) || process.files.stat(path)) {
      if (keeps) ++state.hashed.edit()[name].hits;
      return path;
    }
  }
  Value search_path = read(slot::kPath);
  std::optional<String> path = fuelsh::find_program(process.files, search_path.str(), name);
  if (path && keeps && !variable(slot::kPath).has(Variable::kTemporary)) state.hashed.edit()[name] = {Value(*path), 1};
  return path;
}

const Value* Shell::find_trap(int condition) const {
  if (state.traps.get() == nullptr) return nullptr;
  const auto found = state.traps.get()->find(condition);
  return found != state.traps.get()->end() ? &found->second : nullptr;
}

void Shell::set_trap(int condition, Value action) {
  Map<int, Value>& traps = state.traps.edit();
  owe(price::kAllocation * static_cast<int64_t>(traps.size() + 1));
  if (std::exchange(state.traps_are_parents, false)) {
    std::erase_if(traps, [&](const auto& entry) {
      return !entry.second.is_empty_text() && (trap_bit(entry.first) & state.active_traps) == 0;
    });
  }
  const bool runs = !action.is_unset() && !action.is_empty_text();
  if (trap_bit(condition) != 0) {
    state.active_traps = (state.active_traps & ~trap_bit(condition)) | (runs ? trap_bit(condition) : 0);
    update_watch();
  } else {
    // A signal's handler is stored and never runs (L-SIG-001).
    SignalTarget& signals = process.signals;
    const uint64_t bit = signal_bit(condition);
    signals.caught = (signals.caught & ~bit) | (runs ? bit : 0);
    signals.ignored = (signals.ignored & ~bit) | (action.is_empty_text() ? bit : 0);
  }
  if (action.is_unset()) traps.erase(condition);
  else traps[condition] = std::move(action);
}

}  // namespace fuelsh
