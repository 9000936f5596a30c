// trap, kill and wait. There is no job control (L-PROC-002), and a signal's handler never runs (L-SIG-001).
#include <algorithm>

#include "builtins/support/dropped_handler.h"
#include "builtins/support/flags.h"
#include "builtins/support/utility.h"
#include "runtime/base/escapes.h"

namespace fuelsh {
namespace {

constexpr std::string_view kPseudoSignals[] = {"DEBUG", "ERR", "RETURN"};
constexpr Status kNoSuchJob = 127;

std::optional<int> condition_named(std::string_view text) {
  for (int index = 0; index < 3; ++index) {
    if (std::ranges::equal(text, kPseudoSignals[index], {}, to_upper)) return kDebugTrap + index;
  }
  return signal_number(text);
}

void list_signals(Writer& out) {
  int column = 0;
  for (int signal = 1; signal < kSignalCount; ++signal) {
    if (const String name = signal_name(signal); !name.empty())
      out.print("{:2}) SIG{}{}", signal, name, ++column % 5 == 0 ? '\n' : '\t');
  }
  out.put('\n');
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
  if (flags['l']) return list_signals(shell.process.out()), 0;
  Arguments names = flags.operands;
  for (int condition = 0; names.empty() && condition <= kReturnTrap; ++condition) show_trap(shell, condition);
  if (names.empty()) return charge(kReturnTrap), 0;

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

Status translate_signals(Process& process, Operands words) {
  if (words.empty()) list_signals(process.out());
  for (const std::string_view word : words) {
    const std::optional<int64_t> number = parse_integer(word);
    const std::optional<int> signal = signal_number(number > 128 ? Decimal(*number - 128).view() : word);
    if (!signal || signal_name(*signal).empty()) process.fail("{}: invalid signal specification", word);
    else process.out().line(number ? signal_name(*signal) : String(Decimal(*signal).view()));
  }
  return process.status();
}

bool send(Process& process, int64_t pid, int signal) {
  Scheduler& scheduler = process.scheduler();
  if (pid < INT32_MIN + 1 || pid > INT32_MAX) return false;
  if (pid <= 0) return scheduler.signal_group(pid >= -1 ? process.signals.group : static_cast<int>(-pid), signal);
  SignalTarget* target = scheduler.find_process(static_cast<int>(pid));
  if (target == nullptr) return false;
  note_dropped_handler(process, static_cast<int>(pid), signal);
  target->deliver(signal);
  return true;
}

Status kill(Process& process, Shell* shell, Operands words) {
  const auto take = [&] { return std::exchange(words, words.subspan(1))[0]; };
  if (!words.empty() && (words[0] == "-l" || words[0] == "-L")) return translate_signals(process, words.subspan(1));
  std::string_view name = "TERM";
  if (words.size() > 1 && (words[0] == "-s" || words[0] == "-n")) take(), name = take();
  else if (!words.empty() && words[0].starts_with('-') && words[0] != "--") name = take().substr(1);
  if (!words.empty() && words[0] == "--") take();
  const std::optional<int> signal = signal_number(name);
  if (!signal) return process.fail("{}: invalid signal specification", name);
  if (words.empty()) return shell != nullptr ? builtin_usage(*shell) : usage_error(process, "not enough arguments");
  note_dropped_stop(process, *signal);
  bool any = false;
  for (const std::string_view word : words) {
    const std::optional<int64_t> pid = shell != nullptr && word.starts_with('%')
                                           ? std::optional<int64_t>(shell->jobs.find(word))
                                           : parse_integer(word);
    if (!pid)
      process.warn("{}: {}", word, word.starts_with('%') ? "no such job" : "arguments must be process or job IDs");
    else if (send(process, *pid, *signal)) any = true;
    else process.warn("({}) - {}", *pid, describe(Errno::NoProcess));
  }
  process.scheduler().yield();  // so that what was killed is gone by the next command
  return any ? 0 : 1;
}

Status run_kill(Shell& shell, Arguments arguments) {
  Vector<std::string_view> words;
  for (Value& argument : arguments.subspan(1)) words.push_back(argument.str());
  return kill(shell.process, &shell, words);
}

// procps has the name POLL for the signal that bash knows only as IO.
Status run_kill_utility(Process& process, Operands words) {
  Vector<std::string_view> renamed(words.begin(), words.end());
  for (std::string_view& word : renamed) word = word == "POLL" ? "IO" : word == "-POLL" ? "-IO" : word;
  return kill(process, nullptr, renamed);
}

// The pid, or nothing after saying that it is not this shell's.
std::optional<int> job_to_await(Shell& shell, std::string_view word, Status& failure) {
  failure = kNoSuchJob;
  if (word.starts_with('%')) {
    const std::optional<int> pid = shell.jobs.find(word);
    if (!pid) shell.process.warn("{}: no such job", word);
    return pid;
  }
  const std::optional<int64_t> pid = parse_integer(word);
  if (pid && shell.jobs.has(*pid)) return static_cast<int>(*pid);
  if (pid) shell.process.warn("pid {} is not a child of this shell", *pid);
  else failure = shell.process.fail("`{}': not a pid or valid job spec", word);
  return std::nullopt;
}

std::optional<int> await_any(Shell& shell, Arguments wanted) {
  Vector<int> pids;
  Status ignored = 0;
  for (Value& word : wanted) {
    if (const std::optional<int> pid = job_to_await(shell, word.str(), ignored)) pids.push_back(*pid);
  }
  return pids.empty() && !wanted.empty() ? std::nullopt : shell.jobs.next_to_end(shell.process.scheduler(), pids);
}

Status run_wait(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "fnp:");
  if (!flags) return kUsageStatus;
  Scheduler& scheduler = shell.process.scheduler();
  Status status = flags['n'] ? kNoSuchJob : 0;
  std::optional<int> last;
  const std::optional<Jobs::Coprocess> coprocess = shell.jobs.coprocess();
  const auto collect = [&](std::optional<int> pid) {
    last = pid;
    if (pid) status = shell.jobs.wait(scheduler, *pid);
  };
  if (flags['n']) {
    collect(await_any(shell, flags.operands));
  } else if (flags.operands.empty()) {
    shell.jobs.wait_for_all(scheduler, shell.state.last_background);
  } else {
    for (Value& word : flags.operands) collect(job_to_await(shell, word.str(), status));
  }
  if (coprocess && !shell.jobs.coprocess()) {
    for (const Slot slot : {coprocess->descriptors, coprocess->pid_variable}) {
      if (!shell.variable(slot).has(Variable::kReadOnly)) shell.scopes.unset(slot);
    }
  }
  const std::optional<std::string_view> name = flags.value('p');
  if (name && last) shell.variables.assign_named(*name, Value::of(*last));
  else if (name && is_name(*name)) shell.variables.unset({shell.slot_of(*name)});
  return status;
}

Status run_job_control(Shell& shell, Arguments /*arguments*/) { return shell.process.lack("job control (L-PROC-002)"); }

// The job runs on, but `wait` no longer waits for it.
Status run_disown(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "ahr");
  if (!flags) return kUsageStatus;
  if (flags['h']) return 0;
  if (flags.operands.empty() && flags.any()) {
    shell.jobs.forget_all();
    return 0;
  }
  Value current[] = {Value("%%")};
  for (Value& word : flags.operands.empty() ? Arguments(current) : flags.operands) {
    Status failure = 0;
    const std::optional<int> pid = job_to_await(shell, word.str(), failure);
    if (!pid) return 1;
    shell.jobs.forget(*pid);
  }
  return 0;
}

constexpr std::string_view kNoJobControl = "not supported: there is no job control";

}  // namespace

extern constexpr Builtin kTrap{"trap", run_trap, "[-lp] [[arg] signal_spec ...]",
                               "run commands on exit, on errors, and around commands", Builtin::kSpecial};
extern constexpr Builtin kKill{"kill", run_kill,
                               "[-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]",
                               "send a signal to a job"};
extern constexpr Builtin kWait{"wait", run_wait, "[-fn] [-p var] [id ...]", "wait for jobs to end"};
extern constexpr Builtin kDisown{"disown", run_disown, "[-h] [-ar] [jobspec ... | pid ...]", "forget jobs"};
extern constexpr Builtin kJobs{"jobs", run_job_control, "", kNoJobControl};
extern constexpr Builtin kFg{"fg", run_job_control, "", kNoJobControl};
extern constexpr Builtin kBg{"bg", run_job_control, "", kNoJobControl};
extern constexpr Builtin kSuspend{"suspend", run_job_control, "", kNoJobControl};
extern constexpr Utility kKillUtility = raw_utility<run_kill_utility>(
    "kill", "[-s SIGNAL | -SIGNAL] PID... | -l [SIGNAL]", "send a signal to a process", {"procps 4.0"});

}  // namespace fuelsh
