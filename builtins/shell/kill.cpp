// kill, as bash's builtin and as procps's program.
#include "builtins/shell/signal_list.h"
#include "builtins/support/flags.h"
#include "builtins/support/utility.h"
#include "runtime/process/process_table.h"
#include "runtime/state/job_control.h"

namespace fuelsh {
namespace {

constexpr int kSignalsOfProcps = 31;

// procps has the name POLL for the signal that bash knows only as IO.
std::optional<int> signal_to_send(std::string_view name, bool as_procps) {
  return signal_number(as_procps && (name == "POLL" || name == "SIGPOLL") ? "IO" : name);
}
String name_in_list(int signal, bool as_procps) {
  const String name = signal_name(signal);
  return as_procps && name == "IO" ? "POLL" : name;
}

Status translate_signals(Process& process, Operands words, bool as_procps) {
  for (const std::string_view word : words) {
    const std::optional<int64_t> number = parse_integer(word);
    const std::optional<int> signal = signal_to_send(number > 128 ? Decimal(*number - 128).view() : word, as_procps);
    if (!signal || signal_name(*signal).empty()) process.fail("{}: invalid signal specification", word);
    else process.out().line(number ? name_in_list(*signal, as_procps) : String(Decimal(*signal).view()));
  }
  return process.status();
}

Status list_as_procps(Writer& out, bool as_table) {
  for (int signal = 1; signal <= kSignalsOfProcps; ++signal) {
    const String name = name_in_list(signal, true);
    if (!as_table) out.print("{}{}", name, signal == 16 || signal == kSignalsOfProcps ? '\n' : ' ');
    else if (signal % 7 == 0) out.print("{:2} {}\n", signal, name);
    else out.print("{:2} {:<8}", signal, name);
  }
  if (as_table) out.put('\n');
  return 0;
}

// Takes the options off `words`. Nothing, after saying why, if they name no signal.
std::optional<int> take_signal(Process& process, Operands& words, bool as_procps) {
  const auto take = [&] { return std::exchange(words, words.subspan(1))[0]; };
  const std::string_view first = words.empty() ? "" : words[0];
  std::string_view name = "TERM";
  if (first == "-s" || first == (as_procps ? "--signal" : "-n")) {
    take();
    if (words.empty()) {
      process.fail("{}: option requires an argument", first);
      return std::nullopt;
    }
    name = take();
  } else if (as_procps && first.starts_with("--signal=")) {
    name = take().substr(first.find('=') + 1);
  } else if (first.starts_with('-') && first != "--") {
    name = take().substr(1);
    if ((name.starts_with('s') || name.starts_with('n')) && !signal_number(name)) name.remove_prefix(1);
  }
  if (!words.empty() && words[0] == "--") take();
  const std::optional<int> signal = signal_to_send(name, as_procps);
  if (!signal) process.fail("{}: invalid signal specification", name);
  return signal;
}

bool send_to_word(Process& process, Shell* shell, std::string_view word, int signal) {
  const bool is_job = shell != nullptr && word.starts_with('%');
  const std::optional<int64_t> pid =
      is_job ? std::optional<int64_t>(require_job(*shell, shell->jobs, word)) : parse_integer(word);
  if (!pid && !is_job) process.warn("{}: arguments must be process or job IDs", word);
  if (!pid) return false;
  const Errno error = is_job ? signal_job(*shell, static_cast<int>(*pid), signal) : send_signal(process, *pid, signal);
  if (failed(error)) process.warn("({}){} {}", *pid, shell != nullptr ? " -" : ":", describe(error));
  return !failed(error);
}

Status kill(Process& process, Shell* shell, Operands words) {
  const bool as_procps = shell == nullptr;
  const std::string_view first = words.empty() ? "" : words[0];
  if (first == "-l" || first == "-L" || (as_procps && (first == "--list" || first == "--table"))) {
    if (words.size() > 1) return translate_signals(process, words.subspan(1), as_procps);
    if (as_procps) return list_as_procps(process.out(), first == "-L" || first == "--table");
    list_signals(process.out());
    return 0;
  }
  const std::optional<int> signal = take_signal(process, words, as_procps);
  if (!signal) return 1;
  if (words.empty()) return as_procps ? usage_error(process, "not enough arguments") : builtin_usage(*shell);
  size_t sent = 0;
  for (const std::string_view word : words) {
    sent += send_to_word(process, shell, word, *signal) ? 1 : 0;
    charge(0);
  }
  process.scheduler().yield();  // so that what was killed is gone by the next command
  return sent >= (as_procps ? words.size() : 1) ? 0 : 1;
}

Status run_kill(Shell& shell, Arguments arguments) {
  Vector<std::string_view> words;
  for (Value& argument : arguments.subspan(1)) words.push_back(argument.str());
  return kill(shell.process, &shell, words);
}

Status run_kill_utility(Process& process, Operands words) { return kill(process, nullptr, words); }

}  // namespace

extern constexpr Builtin kKill{"kill", run_kill,
                               "[-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]",
                               "send a signal to a job"};
extern constexpr Utility kKillUtility = raw_utility<run_kill_utility>(
    "kill", "[-s SIGNAL | -SIGNAL] PID... | -l [SIGNAL]", "send a signal to a process", {"procps 4.0"});

}  // namespace fuelsh
