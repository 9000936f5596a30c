// trap, kill, wait and the jobs. dash knows no SIG before a signal's name, and no ERR, DEBUG or RETURN.
#include "builtins/dash/builtins.h"
#include "runtime/process/process_table.h"
#include "runtime/state/job_control.h"

namespace fuelsh {

extern const Builtin kJobs, kWait;

namespace dash {
namespace {

constexpr int kUnnamedSignal = 16;  // bash's STKFLT

String name_of_signal(int signal) {
  const String name = signal == kUnnamedSignal ? "" : signal_name(signal);
  return name.empty() ? formatted("{}", signal) : name;
}

std::optional<int> signal_named(std::string_view text) {
  const std::optional<int> signal = signal_number(text);
  if (!signal || all_digits(text)) return signal;
  return std::ranges::equal(text, name_of_signal(*signal), {}, to_upper) ? signal : std::nullopt;
}

Status list_signals(Shell& shell, Operands words) {
  Writer& out = shell.process.out();
  if (words.empty()) {
    charge(kSignalCount * price::kItem);
    for (int signal = 0; signal < kSignalCount; ++signal) out.line(signal == 0 ? "0" : name_of_signal(signal));
    return 0;
  }
  const std::optional<int> status = dash_count(shell, words[0]);
  if (!status) return kDashFailure;
  const int signal = *status > 128 ? *status - 128 : *status;
  if (signal == 0 || signal >= kSignalCount) return refuse(shell, "invalid signal number or exit status: {}", words[0]);
  out.line(name_of_signal(signal));
  return 0;
}

// The pid that a number or a %job stands for. Nothing after an error.
std::optional<int> pid_named(Shell& shell, std::string_view word) {
  if (!word.starts_with('%')) return dash_count(shell, word);
  const std::optional<int> pid = shell.jobs.find(word);
  if (!pid) refuse(shell, "No such job: {}", word);
  return pid;
}

// Without job control dash keeps no text of a job's commands.
String describe_job(Shell& shell, int pid, const JobState& state, bool with_pids) {
  const Vector<JobRecord::Member>& members = shell.jobs.record_of(pid)->members;
  String head = formatted("[{}] {} ", shell.jobs.number_of(pid), JobListing(shell, shell.jobs).mark_of(pid));
  const size_t indent = head.size();
  if (with_pids) append_format(head, "{} ", members[0].pid);
  head += state.kind != JobState::Ended ? "Running"
          : state.signal != 0           ? signal_description(state.signal)
          : state.status != 0           ? formatted("Done({})", state.status)
                                        : "Done";
  String text = formatted("{:<33}", head);
  for (size_t stage = 1; stage < members.size(); ++stage) {
    charge(price::kItem);
    text += with_pids ? formatted(" |\n{:<33}", formatted("{:{}}{}", "", indent, members[stage].pid)) : " | ";
  }
  return text;
}

}  // namespace

Status run_trap(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "");
  if (!flags) return kDashFailure;
  Arguments names = flags.operands;
  if (names.empty()) {
    charge(kSignalCount);
    for (int signal = 0; signal < kSignalCount; ++signal) {
      const Value* action = shell.state.traps.find(signal);
      if (action != nullptr && (action->is_empty_text() || !shell.state.traps.are_parents()))
        shell.process.out().print("trap -- {} {}\n", quoted(Text(*action)), name_of_signal(signal));
    }
    return 0;
  }
  Value action = Value::unset();
  if (names.size() > 1 && !(all_digits(names[0].str()) && signal_named(names[0].str()))) {
    if (names[0].str() != "-") action = names[0];
    names = names.subspan(1);
  }
  for (Value& name : names) {
    const std::optional<int> signal = signal_named(name.str());
    if (!signal) {
      shell.process.write_error(formatted("trap: {}: bad trap\n", name.view()));
      return 1;
    }
    shell.set_trap(*signal, action);
  }
  return 0;
}

Status run_kill(Shell& shell, Arguments arguments) {
  std::optional<int> signal = arguments.size() > 1 && arguments[1].str().starts_with('-')
                                  ? signal_named(arguments[1].view().substr(1))
                                  : std::nullopt;
  Arguments targets = arguments.subspan(signal ? 2 : 1);
  if (!signal) {
    const Flags flags(shell, arguments, "ls:");
    if (!flags) return kDashFailure;
    const Vector<std::string_view> words = operand_texts(arguments);
    if (flags['l']) return list_signals(shell, Operands(words).last(flags.operands.size()));
    const std::string_view name = flags.value('s').value_or("TERM");
    signal = signal_named(name);
    if (!signal) return refuse(shell, "invalid signal number or name: {}", name);
    targets = flags.operands;
  }
  if (targets.empty())
    return refuse(shell, "Usage: kill [-s sigspec | -signum | -sigspec] [pid | job]... or\nkill -l [exitstatus]");
  Status status = 0;
  for (Value& target : targets) {
    const bool is_group = target.str().starts_with('-');
    const std::optional<int> pid = pid_named(shell, target.view().substr(is_group ? 1 : 0));
    if (!pid) return kDashFailure;
    // For a job dash signals its process group, and without job control there is none.
    const bool is_job = target.view().starts_with('%') && shell.process.kernel().as_linux;
    const Errno error = is_job ? Errno::NoProcess : send_signal(shell.process, is_group ? -*pid : *pid, *signal);
    if (failed(error)) status = shell.process.fail("{}\n", describe(error));
    charge(price::kItem);
  }
  shell.process.scheduler().yield();  // so that what was killed is gone by the next command
  return status;
}

Status run_wait(Shell& shell, Arguments arguments) {
  constexpr Status kNoSuchChild = 127;
  const Flags flags(shell, arguments, "");
  if (!flags || flags.operands.empty()) return flags ? kWait.run(shell, arguments) : kDashFailure;
  Status status = 0;
  for (Value& word : flags.operands) {
    const std::optional<int> pid = pid_named(shell, word.str());
    if (!pid) return kDashFailure;
    Vector<Value> words{arguments[0], word};
    status = shell.jobs.has(*pid) ? kWait.run(shell, words) : kNoSuchChild;
  }
  return status;
}

Status run_jobs(Shell& shell, Arguments arguments) {
  if (!shell.process.kernel().as_linux) return kJobs.run(shell, arguments);
  char form = 0;
  const Flags flags(shell, arguments, "lp",
                    [&](char letter, bool /*on*/, std::string_view /*value*/) { form = letter; });
  if (!flags) return kDashFailure;
  Vector<int> pids = flags.operands.empty() ? shell.jobs.numbered() : Vector<int>();
  std::ranges::reverse(pids);
  for (Value& word : flags.operands) {
    if (!word.str().starts_with('%')) return refuse(shell, "No such job: {}", word.view());
    const std::optional<int> pid = pid_named(shell, word.view());
    if (!pid) return kDashFailure;
    pids.push_back(*pid);
  }
  for (const int pid : pids) {
    charge(2 * price::kItem);
    if (shell.jobs.number_of(pid) == 0) continue;
    const JobState state = JobListing(shell, shell.jobs).state_of(pid);
    const String line = form == 'p' ? formatted("{}", shell.jobs.record_of(pid)->members[0].pid)
                                    : describe_job(shell, pid, state, form == 'l');
    if (form != 'p' && state.kind == JobState::Ended) shell.jobs.forget(pid);
    shell.process.out().line(line);
  }
  return 0;
}

// fg and bg. Without a terminal dash has no job control.
Status run_resume(Shell& shell, Arguments arguments) {
  if (arguments.size() == 1 && !shell.jobs.find("%%")) return refuse(shell, "No current job");
  if (arguments.size() > 1 && !pid_named(shell, arguments[1].str())) return kDashFailure;
  return refuse(shell, "job {} not created under job control", arguments.size() > 1 ? arguments[1].str() : "(null)");
}

}  // namespace dash
}  // namespace fuelsh
