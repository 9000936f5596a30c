// What the VM and dash's builtins share: its options, its numbers, and its words for what went wrong.
#pragma once

#include "runtime/state/shell.h"

namespace fuelsh {

struct DashOption {
  std::string_view name;
  char letter;
  std::optional<ShellOption> kept_in;  // nothing for the two that say how the shell was started
};

// In the order that `set -o` lists them, which is the reverse of $-.
inline constexpr DashOption kDashOptions[] = {
    {"errexit", 'e', ShellOption::ErrExit},
    {"noglob", 'f', ShellOption::NoGlob},
    {"ignoreeof", 'I', ShellOption::IgnoreEof},
    {"interactive", 'i', std::nullopt},
    {"monitor", 'm', ShellOption::Monitor},
    {"noexec", 'n', ShellOption::NoExec},
    {"stdin", 's', std::nullopt},
    {"xtrace", 'x', ShellOption::XTrace},
    {"verbose", 'v', ShellOption::Verbose},
    {"vi", 'V', ShellOption::Vi},
    {"emacs", 'E', ShellOption::Emacs},
    {"noclobber", 'C', ShellOption::NoClobber},
    {"allexport", 'a', ShellOption::AllExport},
    {"notify", 'b', ShellOption::Notify},
    {"nounset", 'u', ShellOption::NoUnset},
    {"privileged", 'p', ShellOption::Privileged},
    {"nolog", 0, ShellOption::NoLog},
    {"debug", 0, ShellOption::Mailwarn},  // neither does anything
};

bool is_on(const Shell& shell, const DashOption& option);
String dash_option_letters(const Shell& shell);

inline constexpr std::string_view kDashPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
inline constexpr Status kDashFailure = 2;

// Reports it under the name of the builtin that is running, if one is. A special builtin then ends the shell.
Status fail_as_dash(Shell& shell, std::string_view message);
// The whole text as a count from 0 to the largest int. Otherwise it says "Illegal number".
std::optional<int> dash_count(Shell& shell, std::string_view text);

// Such as "cannot create a/b: Directory nonexistent".
String dash_open_failure(std::string_view path, Errno error, bool creating);
// Says why a program did not start, and gives the status. `error` is NotFound if PATH has no such file.
Status report_unstarted(Shell& shell, std::string_view name, Errno error);

// dash takes the caret of [^a] for a member. This gives the pattern that means the same to our matcher.
String with_plain_carets(std::string_view pattern);

}  // namespace fuelsh
