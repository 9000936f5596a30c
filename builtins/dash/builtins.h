// dash's builtins. They have the names of bash's, and differ in their options, their messages and their statuses.
//
// Each reports an error with `refuse`, whose status is 2. If the builtin is special, the VM then ends the shell.
#pragma once

#include "builtins/support/flags.h"
#include "runtime/state/dash.h"

namespace fuelsh::dash {

template <class... Parts>
Status refuse(Shell& shell, fmt::format_string<Parts...> pattern, Parts&&... parts) {
  return fail_as_dash(shell, formatted(pattern, std::forward<Parts>(parts)...));
}

// Null if dash has none of that name.
const Builtin* find_builtin(std::string_view name);

// All but the name.
Vector<std::string_view> operand_texts(Arguments arguments);
// As dash lists a value: always between single quotes, and with its own quotes between double ones.
String quoted(std::string_view text);

// The options of `set` and of dash's own command line. It consumes those at the start of `words`.
struct OptionReader {
  std::string_view other_letters;  // are passed to `other`
  FunctionRef<void(const DashOption&, bool on)> change;
  FunctionRef<void(char letter, bool on)> other;  // also gets an -o that has no name after it
  std::string_view ended_by = {};                 // the - or -- that ended them, if one did

  // Gives what is wrong, if anything.
  String read(Operands& words);
};

// False after an error, such as a bad name. An unset `value` leaves the variable as it is.
bool assign_checked(Shell& shell, std::string_view name, Value value);
// The next getopts starts again, as it does once the arguments have changed.
void restart_getopts(Shell& shell);

using Runner = Status(Shell& shell, Arguments arguments);
Runner run_alias, run_cd, run_command, run_dot, run_echo, run_eval, run_exec, run_exit, run_export, run_getopts,
    run_hash, run_jobs, run_kill, run_local, run_loop_exit, run_printf, run_read, run_resume, run_return, run_set,
    run_shift, run_test, run_times, run_trap, run_type, run_ulimit, run_umask, run_unalias, run_unset, run_wait;

}  // namespace fuelsh::dash
