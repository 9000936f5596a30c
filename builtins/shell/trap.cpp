// trap. A signal's handler runs only with --linux (L-SIG-001).
#include <algorithm>

#include "builtins/shell/signal_list.h"
#include "builtins/support/flags.h"
#include "runtime/base/escapes.h"

namespace fuelsh {
namespace {

constexpr std::string_view kPseudoSignals[] = {"DEBUG", "ERR", "RETURN"};

[[gnu::always_inline]] inline std::optional<int> condition_named(std::string_view text) {
  for (int index = 0; index < 3; ++index) {
    if (std::ranges::equal(text, kPseudoSignals[index], {}, to_upper)) return kDebugTrap + index;
  }
  return signal_number(text);
}

void show_trap(Shell& shell, int condition) {
  const Value* action = shell.state.traps.find(condition);
  if (action == nullptr) return;
  String line = "trap -- ";
  quote_verbatim(Text(*action), line);
  const bool prefixed = trap_bit(condition) == 0 && !shell.option(ShellOption::Posix);
  shell.process.out().print(
      "{} {}{}\n", line, prefixed ? "SIG" : "",
      condition >= kDebugTrap ? String(kPseudoSignals[condition - kDebugTrap]) : signal_name(condition));
}

Status run_trap(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "lp");
  if (!flags) return kUsageStatus;
  if (flags['l']) {
    list_signals(shell.process.out());
    return 0;
  }
  Arguments names = flags.operands;
  for (int condition = 0; names.empty() && condition <= kReturnTrap; ++condition) show_trap(shell, condition);
  if (names.empty()) {
    charge(kReturnTrap);
    return 0;
  }

  Value action = Value::unset();
  const std::string_view first = names[0].str();
  const bool resets = condition_named(first) && (all_digits(first) || names.size() == 1);
  if (!flags['p'] && !resets) {
    if (names.size() == 1) return builtin_usage(shell);
    if (first != "-") action = names[0];
    names = names.subspan(1);
  }
  for (Value& name : names) {
    const std::optional<int> condition = condition_named(name.str());
    if (!condition) shell.process.fail("{}: invalid signal specification", name.view());
    else if (flags['p']) show_trap(shell, *condition);
    else shell.set_trap(*condition, action);
  }
  return shell.process.status();
}

}  // namespace

void list_signals(Writer& out) {
  int column = 0;
  for (int signal = 1; signal < kSignalCount; ++signal) {
    if (const String name = signal_name(signal); !name.empty())
      out.print("{:2}) SIG{}{}", signal, name, ++column % 5 == 0 ? '\n' : '\t');
  }
  out.put('\n');
}

extern constexpr Builtin kTrap{"trap", run_trap, "[-lp] [[arg] signal_spec ...]",
                               "run commands on exit, on signals and errors, and around commands", Builtin::kSpecial};

}  // namespace fuelsh
