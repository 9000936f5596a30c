// wait, disown, and with --linux jobs, fg, bg and suspend (L-PROC-002).
#include <algorithm>

#include "builtins/support/flags.h"
#include "runtime/process/process_table.h"
#include "runtime/state/job_control.h"

namespace fuelsh {
namespace {

constexpr Status kNoSuchJob = 127;
constexpr std::string_view kNoJobControl = "job control (L-PROC-002; use --linux)";

// The pid, or nothing after saying that it is not this shell's.
std::optional<int> job_to_await(Shell& shell, std::string_view word, Status& failure) {
  failure = kNoSuchJob;
  if (word.starts_with('%')) return require_job(shell, shell.jobs, word);
  const std::optional<int64_t> pid = parse_integer(word);
  if (pid && shell.jobs.has(*pid)) return static_cast<int>(*pid);
  if (const std::optional<int> job = pid ? shell.jobs.find_stage(*pid) : std::nullopt) return job;
  if (pid) shell.process.warn("pid {} is not a child of this shell", *pid);
  else failure = shell.process.fail("`{}': not a pid or valid job spec", word);
  return std::nullopt;
}

// One call of `wait` or `fg`. With --linux a signal ends it early, and so does a job that stops under job control.
class JobWaiter {
 public:
  JobWaiter(Shell& shell, bool outlasts_stops) : shell_(shell), jobs_(shell.jobs), outlasts_stops_(outlasts_stops) {}

  void await(int pid) {
    const Ref<JobRecord> record(jobs_.record_of(pid));
    while (as_linux() && jobs_.has(pid) && !is_over(pid)) {
      // A stage that stops wakes only those who wait for any task.
      const Ref<Task> task(jobs_.task_of(pid));
      if (!pause(record && record->group != 0 ? scheduler().task_ended() : task->changed())) return;
    }
    if (!jobs_.has(pid)) return;  // the handler of CHLD has forgotten it
    if (record) announce_job(shell_, pid);
    const JobState state = as_linux() ? jobs_.state_of(pid) : JobState();
    status = state.kind == JobState::Stopped ? state.status : jobs_.wait(scheduler(), pid);
    collected = pid;
  }

  void await_any(const Vector<int>& pids) {
    status = kNoSuchJob;
    if (!as_linux()) {
      if (const std::optional<int> pid = jobs_.next_to_end(scheduler(), pids)) await(*pid);
      return;
    }
    do {
      bool any_runs = false;
      for (const int pid : pids.empty() ? jobs_.numbered() : pids) {
        if (!jobs_.has(pid)) continue;
        if (jobs_.state_of(pid).kind == JobState::Ended) return await(pid);
        any_runs = any_runs || !is_over(pid);
      }
      if (!any_runs) return;
    } while (pause(scheduler().task_ended()));
  }

  void await_all() {
    if (!as_linux()) return jobs_.wait_for_all(scheduler(), shell_.state.last_background);
    // A handler of CHLD may start more.
    int number = 0;
    while (const std::optional<int> pid = jobs_.next_numbered(number)) {
      charge(price::kItem);
      const int own_number = jobs_.number_of(*pid);
      const bool was_stopped = is_over(*pid) && jobs_.state_of(*pid).kind == JobState::Stopped;
      if (was_stopped) shell_.process.warn("warning: job {}[{}] stopped", own_number, *pid);
      else await(*pid);
      if (interrupted) return;
      if (jobs_.number_of(*pid) != 0) number = own_number;
    }
    if (const int last = shell_.state.last_background; jobs_.has(last) && jobs_.number_of(last) == 0) await(last);
    if (interrupted) return;
    if (jobs_.count_numbered() == 0) jobs_.forget_all();
    status = 0;
    collected.reset();
  }

  Status status = 0;
  std::optional<int> collected;
  bool interrupted = false;
  bool heeds_signals = true;

 private:
  bool as_linux() const { return shell_.process.kernel().as_linux; }
  Scheduler& scheduler() const { return shell_.process.scheduler(); }

  bool is_over(int pid) const {
    const JobState::Kind kind = jobs_.state_of(pid).kind;
    return kind == JobState::Ended ||
           (kind == JobState::Stopped && !outlasts_stops_ && jobs_.record_of(pid)->group != 0);
  }

  // False if a signal has ended the wait. bash runs the handler of CHLD meanwhile, and any other afterwards.
  bool pause(WaitQueue& queue) {
    SignalTarget& signals = shell_.process.signals;
    if (!heeds_signals) return scheduler().wait(queue);
    {
      const SignalTarget::Interruptible scope(signals);
      scheduler().wait(queue);
    }
    if (signals.due() == signal_bit(kSigChild) && !shell_.option(ShellOption::Posix) && !shell_.is_dash())
      shell_.run_signal_handlers();
    interrupted = signals.due() != 0 || shell_.flow != Flow::None;
    if (!interrupted) return true;
    status = shell_.flow != Flow::None ? shell_.status() : 128 + signals.first_due();
    collected.reset();
    return false;
  }

  Shell& shell_;
  Jobs& jobs_;
  bool outlasts_stops_;
};

Status run_wait(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "fnp:");
  if (!flags) return kUsageStatus;
  const std::optional<Jobs::Coprocess> coprocess = shell.jobs.coprocess();
  JobWaiter waiter(shell, flags['f']);
  Vector<int> pids;
  for (Value& word : flags.operands) {
    const std::optional<int> pid = job_to_await(shell, word.str(), waiter.status);
    waiter.collected.reset();
    if (pid && flags['n']) pids.push_back(*pid);
    else if (pid) waiter.await(*pid);
    if (waiter.interrupted) break;
  }
  if (flags['n'] && pids.empty() && !flags.operands.empty()) waiter.status = kNoSuchJob;
  else if (flags['n']) waiter.await_any(pids);
  else if (flags.operands.empty()) waiter.await_all();
  if (coprocess && !shell.jobs.coprocess()) {
    for (const Slot slot : {coprocess->descriptors, coprocess->pid_variable}) {
      if (!shell.variable(slot).has(Variable::kReadOnly)) shell.scopes.unset(slot);
    }
  }
  const std::optional<std::string_view> name = flags.value('p');
  if (name && waiter.collected) shell.variables.assign_named(*name, Value::of(*waiter.collected));
  else if (name && is_name(*name)) shell.variables.unset({shell.slot_of(*name)});
  return waiter.status;
}

// The job runs on, but `wait` gives 0 for it at once. No shell here sends HUP to its jobs, so -h has nothing to do.
Status run_disown(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "ahr");
  if (!flags) return kUsageStatus;
  Jobs& jobs = shell.jobs;
  const auto disown = [&](int pid) {
    const JobState state = flags['r'] ? JobListing(shell, jobs).state_of(pid) : jobs.state_of(pid);
    if (flags['h'] || (flags['r'] && state.kind != JobState::Running)) return;
    if (state.kind == JobState::Ended) jobs.take_number(pid);
    else jobs.add(pid, nullptr, false);
  };
  if (flags.operands.empty() && (flags['a'] || flags['r'])) {
    for (const int pid : jobs.numbered()) {
      disown(pid);
      charge(0);
    }
    return 0;
  }
  Value current[] = {Value()};
  for (Value& word : flags.operands.empty() ? Arguments(current) : flags.operands) {
    const std::optional<int64_t> number = parse_integer(word.str());
    const std::optional<int> pid = !number             ? require_job(shell, jobs, word.view())
                                   : jobs.has(*number) ? std::optional(static_cast<int>(*number))
                                                       : jobs.find_stage(*number);
    if (pid) disown(*pid);
    else if (number) shell.process.fail("{}: no such job", *number);
    charge(0);
  }
  return shell.process.status();
}

// jobs -x
Status run_with_job_numbers(Shell& shell, Arguments command) {
  for (Value& word : command) {
    const Jobs& jobs = visible_jobs(shell);
    if (const std::optional<int> pid =
            word.str().starts_with('%') ? find_job(shell, jobs, word.view()).pid : std::nullopt) {
      const int group = jobs.record_of(*pid)->group;
      word = Value::of(group != 0 ? group : shell.process.signals.group);
    }
    charge(price::kItem);
  }
  return command.empty() ? 0 : shell.run(command, Lookup::Anything);
}

Status run_jobs(Shell& shell, Arguments arguments) {
  if (!shell.process.kernel().as_linux) return shell.process.lack(kNoJobControl);
  char form = 0;
  char only = 0;
  const Flags flags(shell, arguments, "lpnxrs", [&](char letter, bool /*on*/, std::string_view /*value*/) {
    if (letter != 'x') (letter == 'r' || letter == 's' ? only : form) = letter;
  });
  if (!flags) return kUsageStatus;
  if (flags['x'])
    return form != 0 ? shell.process.fail("no other options allowed with `-x'")
                     : run_with_job_numbers(shell, flags.operands);
  String text;
  Vector<std::string_view> unknown;
  {
    const Prepaid keeps_turn(0);  // the table may be another shell's
    Jobs& jobs = visible_jobs(shell);
    const JobListing listing(shell, jobs);
    Vector<int> pids = flags.operands.empty() ? jobs.numbered() : Vector<int>();
    for (Value& word : flags.operands) {
      if (const std::optional<int> pid = find_job(shell, jobs, word.str()).pid) pids.push_back(*pid);
      else unknown.push_back(word.view());
      charge(0);
    }
    Vector<int> ended;
    for (const int pid : pids) {
      charge(2 * price::kItem);
      const JobState::Kind kind = listing.state_of(pid).kind;
      JobRecord& record = *jobs.record_of(pid);
      if (only != 0 && flags.operands.empty() && kind != (only == 'r' ? JobState::Running : JobState::Stopped))
        continue;
      if (form == 'n' && record.reported == kind) continue;
      text += form == 'p' ? formatted("{}\n", record.members[0].pid) : listing.line(pid, form == 'l');
      if (form == 'p' || &jobs != &shell.jobs) continue;
      record.reported = kind;
      if (kind == JobState::Ended) ended.push_back(pid);
    }
    for (const int pid : ended) jobs.take_number(pid);
  }
  shell.process.out().write(text);
  for (const std::string_view spec : unknown) shell.process.fail("{}: no such job", spec);
  return shell.process.status();
}

// The job that fg or bg is to move, or nothing after saying why not.
std::optional<int> job_to_resume(Shell& shell, std::string_view spec) {
  const std::optional<int> pid = require_job(shell, shell.jobs, spec);
  if (!pid) return pid;
  if (shell.jobs.record_of(*pid)->group == 0)
    shell.process.fail("job {} started without job control", shell.jobs.number_of(*pid));
  else if (shell.jobs.state_of(*pid).kind == JobState::Ended) shell.process.fail("job has terminated");
  else return pid;
  return std::nullopt;
}

template <bool InForeground>
Status run_resume(Shell& shell, Arguments arguments) {
  if (!shell.process.kernel().as_linux) return shell.process.lack(kNoJobControl);
  const Flags flags(shell, arguments, "");
  if (!flags) return kUsageStatus;
  if (!shell.has_job_control()) return shell.process.fail("no job control");
  Value current[] = {Value()};
  for (Value& word : flags.operands.empty() ? Arguments(current) : flags.operands) {
    charge(price::kItem);
    const std::optional<int> pid = job_to_resume(shell, word.str());
    if (!pid && InForeground) break;
    if (!pid) continue;
    JobRecord& record = *shell.jobs.record_of(*pid);
    const int number = shell.jobs.number_of(*pid);
    if (!InForeground && shell.jobs.state_of(*pid).kind == JobState::Running) {
      shell.process.warn("job {} already in background", number);
      continue;
    }
    const char mark = JobListing(shell, shell.jobs).mark_of(*pid);
    if (InForeground) shell.process.out().line(record.command());
    else shell.process.out().print("[{}]{} {} &\n", number, mark == ' ' ? "" : String(1, mark), record.command());
    shell.process.out().flush();
    record.reported = JobState::Running;
    signal_job(shell, *pid, kSigContinue);
    if (!InForeground) continue;
    record.in_foreground = true;
    JobWaiter waiter(shell, false);
    waiter.heeds_signals = false;
    waiter.await(*pid);
    record.in_foreground = false;
    report_jobs(shell);
    return waiter.status;
  }
  return shell.process.status();
}

Status run_suspend(Shell& shell, Arguments arguments) {
  if (!shell.process.kernel().as_linux) return shell.process.lack(kNoJobControl);
  const Flags flags(shell, arguments, "f");
  if (!flags) return kUsageStatus;
  if (!flags['f'] && !shell.has_job_control()) return shell.process.fail("cannot suspend: no job control");
  if (!flags['f'] && shell.option(ShellOption::LoginShell)) return shell.process.fail("cannot suspend a login shell");
  send_signal(shell.process, 0, kSigStop);
  return 0;
}

}  // namespace

extern constexpr Builtin kWait{"wait", run_wait, "[-fn] [-p var] [id ...]", "wait for jobs to end"};
extern constexpr Builtin kDisown{"disown", run_disown, "[-h] [-ar] [jobspec ... | pid ...]", "forget jobs"};
extern constexpr Builtin kJobs{"jobs", run_jobs, "[-lnprs] [jobspec ...] or jobs -x command [args]",
                               "list the jobs; needs --linux"};
extern constexpr Builtin kFg{"fg", run_resume<true>, "[job_spec]", "continue a job and wait for it; needs --linux"};
extern constexpr Builtin kBg{"bg", run_resume<false>, "[job_spec ...]", "continue stopped jobs; needs --linux"};
extern constexpr Builtin kSuspend{"suspend", run_suspend, "[-f]", "stop this shell; needs --linux"};

}  // namespace fuelsh
