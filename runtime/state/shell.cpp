// Options, errors, arguments and traps.
#include "runtime/state/shell.h"

#include <algorithm>

#include "runtime/state/dash.h"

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
  } else if (which == ShellOption::Monitor) {
    job_role.monitors = on;
  } else if (which == ShellOption::ExtDebug) {
    state.options.set(ShellOption::FuncTrace, on);
    state.options.set(ShellOption::ErrTrace, on);
    if (on) state.argument_stack.begin(state.arguments.items);
  } else if (which == ShellOption::IgnoreEof && changed && !is_dash()) {
    Variable& count = state.variables.edit(slot::kIgnoreeof);
    if (on) count.overwrite(Value::of(10));
    else count.value = Value::unset();
  } else if (on && (which == ShellOption::Vi || which == ShellOption::Emacs)) {
    state.options.set(which == ShellOption::Vi ? ShellOption::Emacs : ShellOption::Vi, false);
  }
  update_cautions();
}

void Shell::enter_restricted_mode() {
  set_option(ShellOption::RestrictedShell, true);
  for (const std::string_view name : {"PATH", "SHELL", "ENV", "BASH_ENV", "HISTFILE"})
    state.variables.edit(slot_of(name)).flags |= Variable::kReadOnly;
}

int Shell::descriptor_limit() const {
  return static_cast<int>(std::min<int64_t>(process.limits.soft('n'), Descriptors::kLimit));
}

bool Shell::has_job_control() const {
  return option(ShellOption::Monitor) && (state.subshell_depth == 0 || job_role.monitors) && !is_dash();
}

void Shell::update_cautions() {
  const auto when = [](bool holds, Cautions::Kind kind) { return holds ? unsigned{kind} : 0U; };
  state.cautions.set(
      when(option(ShellOption::XTrace), Cautions::kXTrace) | when(option(ShellOption::NoExec), Cautions::kNoExec) |
      when(option(ShellOption::AllExport), Cautions::kAllExport) |
      when(option(ShellOption::NoCaseMatch), Cautions::kNoCaseMatch) |
      when(state.commands.overridden != 0, Cautions::kOverriddenBuiltin) |
      when(process.signals.due() != 0, Cautions::kSignalled) | when(process.kernel().has_hooks, Cautions::kHooked) |
      when(!process.kernel().optimising, Cautions::kUnoptimised));
  update_trap_caution();
}

String Shell::option_letters() const {
  if (is_dash()) return dash_option_letters(*this);
  String letters;
  for (const char letter : std::string_view("abefhikmnprtuvxBCEHPT")) {
    const std::optional<ShellOption> which = option_lettered(letter);
    if (which ? option(*which) : letter == 'r' ? is_restricted() : state.interactive) letters += letter;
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
  if (!state.interactive && !is_dash()) return exit(status);
  state.last.status = static_cast<int16_t>(is_dash() ? kDashFailure : status);
  flow = state.interactive ? Flow::Abandon : Flow::DashError;
}

void Shell::set_arguments(std::span<Value> values) {
  Ref<Array> owner = values.empty() ? nullptr : make<Array>(values);
  state.arguments = {owner ? owner->items() : std::span<const Value>(), std::move(owner)};
}

void Shell::set_trap(int condition, Value action) {
  if (trap_bit(condition) == 0) {
    if (state.traps.is_fixed(condition)) return;
    SignalTarget& signals = process.signals;
    const uint64_t bit = signal_bit(condition);
    signals.caught = (signals.caught & ~bit) | (!action.is_unset() && !action.is_empty_text() ? bit : 0);
    signals.ignored = (signals.ignored & ~bit) | (action.is_empty_text() ? bit : 0);
    signals.pending &= signals.caught;
    if (condition == kSigChild) process.scheduler().heeds_exits = true;
  }
  state.traps.set(condition, std::move(action));
  if (trap_bit(condition) != 0) update_trap_caution();
  else update_cautions();
}

}  // namespace fuelsh
