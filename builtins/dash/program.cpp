// dash itself: its command line, and the table of its builtins.
#include "builtins/dash/builtins.h"
#include "builtins/support/utility.h"
#include "runtime/base/dash.h"

namespace fuelsh {

extern const Builtin kColon, kFalse, kPwd, kTrue;

namespace dash {
namespace {

template <const Builtin& Same>
Status as_bash(Shell& shell, Arguments arguments) {
  return Same.run(shell, arguments);
}

template <Runner* Run>
Status with_output_checked(Shell& shell, Arguments arguments) {
  const std::string_view name = shell.process.name;
  const Status status = Run(shell, arguments);
  if (!failed(shell.process.out().flush())) return status;
  shell.process.out().rebind(nullptr);
  shell.process.warn("{}: I/O error", name);
  return status | 1;
}

template <Runner* Run>
constexpr Builtin row(std::string_view name, int flags = Builtin::kOrdinary) {
  return {name, with_output_checked<Run>, {}, {}, flags | (is_special_in_dash(name) ? Builtin::kSpecial : 0)};
}

constexpr Builtin kBuiltins[] = {
    row<run_dot>("."),
    row<as_bash<kColon>>(":", Builtin::kFreeToCall),
    row<run_test>("[", Builtin::kFreeToCall),
    row<run_alias>("alias"),
    row<run_resume>("bg"),
    row<run_loop_exit>("break"),
    row<run_cd>("cd"),
    row<run_cd>("chdir"),
    row<run_command>("command"),
    row<run_loop_exit>("continue"),
    row<run_echo>("echo"),
    row<run_eval>("eval"),
    row<run_exec>("exec"),
    row<run_exit>("exit"),
    row<run_export>("export"),
    row<as_bash<kFalse>>("false", Builtin::kFreeToCall),
    row<run_resume>("fg"),
    row<run_getopts>("getopts"),
    row<run_hash>("hash"),
    row<run_jobs>("jobs"),
    row<run_kill>("kill"),
    row<run_local>("local"),
    row<run_printf>("printf"),
    row<as_bash<kPwd>>("pwd"),
    row<run_read>("read"),
    row<run_export>("readonly"),
    row<run_return>("return"),
    row<run_set>("set"),
    row<run_shift>("shift"),
    row<run_test>("test", Builtin::kFreeToCall),
    row<run_times>("times"),
    row<run_trap>("trap"),
    row<as_bash<kTrue>>("true", Builtin::kFreeToCall),
    row<run_type>("type"),
    row<run_ulimit>("ulimit"),
    row<run_umask>("umask"),
    row<run_unalias>("unalias"),
    row<run_unset>("unset"),
    row<run_wait>("wait"),
};
static_assert(std::ranges::is_sorted(kBuiltins, {}, &Builtin::name));

Status run_dash(const Utility& /*self*/, Process& process, Operands words) {
  ShellInvocation invocation{.name = process.called_as, .dash_builtin = find_builtin};
  invocation.login = process.called_as.starts_with('-');
  bool has_command = false;
  bool reads_input = false;
  const auto change = [&](const DashOption& option, bool on) {
    if (option.kept_in) invocation.options.emplace_back(*option.kept_in, on);
    else (option.letter == 'i' ? invocation.interactive : reads_input) = on;
  };
  const auto other = [&](char letter, bool /*on*/) {
    has_command = has_command || letter == 'c';
    invocation.login = invocation.login || letter == 'l';
  };
  String problem = OptionReader{"cl", change, other}.read(words);
  if (problem.empty() && has_command && words.empty()) problem = "-c requires an argument";
  if (!problem.empty()) {
    process.write_error(formatted("{}: 0: {}\n", process.called_as, problem));
    return kDashFailure;
  }
  if (has_command) invocation.command = std::exchange(words, words.subspan(1))[0];
  if (!words.empty() && (has_command || !reads_input)) {
    invocation.name = std::exchange(words, words.subspan(1))[0];
    if (!has_command) invocation.script = invocation.name;
  }
  invocation.arguments = words;
  return process.kernel().shells->launch(process, invocation);
}

}  // namespace

const Builtin* find_builtin(std::string_view name) {
  const Builtin* found = std::ranges::lower_bound(kBuiltins, name, {}, &Builtin::name);
  return found != std::end(kBuiltins) && found->name == name ? found : nullptr;
}

}  // namespace dash

extern constexpr Utility kDash{"dash",
                               "[-aCefnuvxIimlbEVp] [-o OPTION] [-c SCRIPT [NAME] | -s | FILE] [ARG]...",
                               "start Debian's POSIX shell in this sandbox",
                               dash::run_dash,
                               {},
                               {"dash 0.5.12"}};

}  // namespace fuelsh
