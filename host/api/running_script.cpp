#include "host/api/running_script.h"

#include <algorithm>
#include <chrono>

#include "host/api/embedding.h"
#include "host/api/output_clipper.h"
#include "host/api/plain_locale.h"
#include "host/pause/journal.h"
#include "host/pause/line_stepper.h"
#include "host/profile/recorder.h"
#include "runtime/base/override.h"
#include "runtime/regex/regex.h"

namespace fuelsh {
namespace {

// The run that a sandbox's standard streams belong to at present. A script may keep copies of them from run to run.
struct CurrentRun : Container {
  RunningScript* script = nullptr;
  Bytes unread;
};

// Null while the host's own code runs.
constinit thread_local RunningScript* run_of_task = nullptr;

// The unfinished runs that hosts are stepping. Past this many, the memory of each matters more than a system call.
std::atomic<size_t> hosts_runs = 0;
constexpr size_t kCrowdOfRuns = 1000;

Nanoseconds steady_time() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

class HostStream final : public Stream {
 public:
  HostStream(CurrentRun& run, int fd) : run_(&run), fd_(fd) {}

  void unread(const Bytes& rest) override { run_->unread.prepend(rest); }
  int number() const { return fd_; }
  bool is_terminal() const override { return run_->script->options_.is_terminal[fd_]; }

 private:
  Result<Bytes> read_some(size_t most, Nanoseconds deadline) override {
    if (fd_ != 0) return Errno::BadDescriptor;
    if (run_->unread.empty()) {
      Result<Bytes> more = run_->script->read(deadline);
      if (!more) return more;
      if (run_->unread.empty()) run_->unread = std::move(*more);
      else run_->unread.append(*more);  // another task handed some back meanwhile
    }
    Bytes chunk = run_->unread.slice(0, most);
    run_->unread.remove_prefix(chunk.size());
    return chunk;
  }
  Errno write_all(std::string_view text) override {
    return fd_ == 0 ? Errno::BadDescriptor : run_->script->write(fd_, text);
  }

  Ref<CurrentRun> run_;
  int fd_;
};

class MainTask final : public Task {
 public:
  explicit MainTask(RunningScript& script) : script_(script) {}

 private:
  int run() override { return script_.outcome_.status = script_.run_main(); }
  // What reads from the shell's descriptors sees their end, unless the shell lives on at a prompt.
  void finish() override {
    if (script_.core_->options.session) script_.note_if_shell_ended();
    if (!script_.options_.interactive) script_.core_->guest->process.descriptors = Descriptors();
  }

  RunningScript& script_;
};

RunningScript::RunningScript(std::shared_ptr<SandboxCore> core, std::string script, BytecodePointer compiled,
                             RunOptions options)
    : core_(std::move(core)),
      script_(std::move(script)),
      compiled_(std::move(compiled)),
      options_(std::move(options)),
      limits_(options_.limits.value_or(core_->options.limits)),
      output_room_(limits_.output) {
  if (!options_.truncate_output) options_.truncate_output = core_->options.truncate_output;
  if (options_.truncate_output == true && options_.write_output) output_room_ /= 2;
  for (const auto& [name, on] : options_.shell_options) {
    std::optional<ShellOption> which = option_named(name, false);
    if (!which && !(which = option_named(name, true))) throw Error(name + ": invalid option name");
    shell_options_.emplace_back(*which, on);
  }
  for (const std::string& argument : options_.args) {
    if (contains(argument, '\0')) throw Error("an argument cannot hold a NUL byte");
  }
  if (contains(options_.name, '\0')) throw Error("the script's name cannot hold a NUL byte");
  const Visit visit(*core_);
  try {
    begin();
  } catch (const std::bad_alloc&) {
    if (mailbox_) mailbox_->scheduler = nullptr;
    report_trap(TrapKind::Host, 1);
    done_ = true;
  }
}

// All that can fail comes before the scheduler hears of the run.
void RunningScript::begin() {
  SandboxCore::Guest& guest = *core_->guest;
  if (core_->options.session) begin_turn();
  if (options_.profile) {
    const std::string_view text = compiled_ ? std::string_view(compiled_->source) : script_;
    recorder_ = std::make_unique<Recorder>(core_->meter, scheduler(), options_.name, options_.from_stdin ? "" : text);
  }
  auto& current = guest.kernel.service<CurrentRun>();
  current.script = this;
  current.unread = {};
  forget_regexes(guest.kernel);
  for (int fd = 0; fd < 3; ++fd) {
    if (guest.process.descriptors[fd] == nullptr) guest.process.descriptors.set(fd, make<HostStream>(current, fd));
  }
  if (core_->added || options_.input_stays_open) mailbox();
  Ref<Task> main = make<MainTask>(*this);
  guest.loader.limits = {static_cast<size_t>(bounded(limits_.script)), bounded(limits_.nesting)};
  guest.loader.precompiled = compiled_;
  guest.kernel.tree.allow_entries(bounded(limits_.files));
  if (guest.kernel.as_linux) guest.kernel.proc.begin_run();
  // A fork that could not even start under its limit has the limit for its own memory alone.
  const auto memory = static_cast<size_t>(bounded(limits_.memory));
  if (core_->first_forked_size > core_->meter.memory_allowance(memory)) uncounted_memory_ = core_->first_forked_size;
  scheduler().begin(std::move(main), {bounded(limits_.fuel), memory + static_cast<size_t>(uncounted_memory_),
                                      limits_.timeout_ns == kNoLimit ? kNever : bounded(limits_.timeout_ns),
                                      bounded(limits_.depth), bounded(limits_.tasks)});
  scheduler().profiler = recorder_.get();
  guest.shell.reports_calls = guest.shell.must_report_calls();
  core_->current = this;
  exit_is_due_ = true;
}

void RunningScript::hand_to_host() {
  mailbox();
  if (done_) return;
  debug();
  scheduler().refuels = options_.refuel;
  if (options_.timeout_while_stepping) last_step_end_ = steady_time();
  is_hosts_ = true;
  ++hosts_runs;
}

void RunningScript::begin_turn() {
  inherited_tasks_ = scheduler().parked_tasks();
  const bool watched = options_.profile || options_.debug;
  if (watched && inherited_tasks_ > 0) throw Error("a turn cannot be profiled or debugged while background jobs run");
  options_.interactive = true;
  scheduler().keeps_jobs = !watched;
}

// Never inlined, so that a task which has moved to another thread cannot keep the variable's address.
[[gnu::noinline]] RunningScript* RunningScript::of_caller() {
  asm volatile("");
  return run_of_task != nullptr && &run_of_task->core_->meter == current_meter ? run_of_task : nullptr;
}

RunningScript::~RunningScript() {
  if (done_) return;
  options_.write_output = nullptr;
  if (mailbox_) {
    std::function<void()> unwanted;
    const std::lock_guard lock(mailbox_->mutex);
    unwanted.swap(mailbox_->wake);
  }
  scheduler().cancel();
  try {
    while (step(kNoLimit) != Step::Done) {
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): a hook's, and there is no one left to tell
  }
}

const std::shared_ptr<Mailbox>& RunningScript::mailbox() {
  if (!mailbox_) (mailbox_ = std::make_shared<Mailbox>())->scheduler = done_ ? nullptr : &scheduler();
  return mailbox_;
}

std::unique_lock<std::recursive_mutex> RunningScript::take_turn() {
  std::unique_lock turn(mailbox()->turn);
  stowed_.put_back();
  return turn;
}

void RunningScript::fail(std::exception_ptr error) {
  callback_error_ = std::move(error);
  core_->meter.mark_trapped(TrapKind::Cancelled);
}

void RunningScript::call_host(FunctionRef<void()> call, std::shared_ptr<DeferredVerdict>* deferred) {
  scheduler().call_on_host([&] {
    try {
      const PlainLocale::Lifted hosts_own(*locale_);
      const Override<RunningScript*> not_a_task(run_of_task, nullptr);
      const Callback callback(*this, deferred);
      call();
    } catch (...) {
      fail(std::current_exception());
    }
  });
}

Status RunningScript::run_main() {
  Vm& shell = core_->guest->shell;
  const Vector<std::string_view> arguments(options_.args.begin(), options_.args.end());
  ShellInvocation invocation{
      .name = options_.name, .arguments = arguments, .login = options_.login, .interactive = options_.interactive};
  invocation.options.assign(shell_options_.begin(), shell_options_.end());
  if (!options_.from_stdin) invocation.command = compiled_ ? std::string_view(compiled_->source) : script_;
  if (options_.from_file) invocation.script = options_.name;
  return shell.process.signals.run([&] { return shell.run_main(invocation); });
}

// To the host's callback, if there is one. False is a write error.
bool RunningScript::pass_on(int fd, std::string_view text) {
  const auto tell = [&](std::string_view bytes) {
    bool written = true;
    if (!options_.write_output) return written;
    const std::optional<Verdict> later = call_deferrable([&] { written = options_.write_output(fd, bytes); });
    return later ? !later->denial : written;
  };
  return journal_ ? journal_->write(fd, text, tell) : tell(text);
}

Errno RunningScript::write(int fd, std::string_view text) {
  if (options_.merge_output) fd = 1;
  return text.size() <= output_room_ ? deliver(fd, text) : write_past_limit(fd, text);
}

Errno RunningScript::deliver(int fd, std::string_view text) {
  output_room_ -= text.size();
  const bool written = pass_on(fd, text);
  if (!options_.write_output) (fd == 1 ? outcome_.out : outcome_.err) += text;
  return written ? Errno::Ok : Errno::Io;
}

Errno RunningScript::write_past_limit(int fd, std::string_view text) {
  const std::string_view allowed = text.substr(0, static_cast<size_t>(output_room_));
  if (options_.truncate_output != true) {
    deliver(fd, allowed);
    trap(TrapKind::Output);
  }
  if (clipper_) {
    clipper_->add(fd, text);
    return Errno::Ok;
  }
  const size_t start = OutputClipper::whole_characters(text, allowed.size());
  const Errno error = deliver(fd, text.substr(0, start));
  if (options_.write_output) clipper_ = OutputClipper::for_end(limits_.output - limits_.output / 2 + output_room_);
  else clipper_ = OutputClipper::for_both_ends(limits_.output, std::move(outcome_.out), std::move(outcome_.err));
  output_room_ = 0;
  clipper_->add(fd, text.substr(start));
  return error;
}

// On the host's stack, once the tasks have ended. False while the host has yet to take a part of the end.
bool RunningScript::finish_truncated_output() {
  try {
    if (clipper_) std::exchange(clipper_, nullptr)->finish(outcome_);
  } catch (const std::bad_alloc&) {
    core_->meter.mark_trapped(TrapKind::Host);
  }
  if (!options_.write_output) return true;
  const PlainLocale::Lifted hosts_own(*locale_);
  const bool is_new = !journal_ || !journal_->replaying() || core_->meter.trap_kind() == TrapKind::None;
  for (const int fd : {1, 2}) {
    if (awaits_last_write()) return false;
    const std::string end = std::exchange(fd == 1 ? outcome_.out : outcome_.err, {});
    try {
      const Callback callback(*this, &last_write_);
      if (!end.empty() && is_new && !callback_error_) options_.write_output(fd, end);
    } catch (...) {
      callback_error_ = std::current_exception();
    }
  }
  return !awaits_last_write();
}

bool RunningScript::awaits_last_write() {
  if (!last_write_) return false;
  const std::lock_guard lock(mailbox_->mutex);
  if (!last_write_->finished && !mailbox_->cancelled && due_ns() > 0) return true;
  if (last_write_->failure && !callback_error_) callback_error_ = std::make_exception_ptr(Error(*last_write_->failure));
  last_write_ = nullptr;
  return false;
}

// False if there is none yet, and more may come.
bool RunningScript::take_fed_input() {
  std::pair<std::string, bool> fed;
  consult(
      journal(), [] { return Question{Event::FedInput}; }, fed,
      [&] {
        const std::lock_guard lock(mailbox_->mutex);
        fed = {std::exchange(mailbox_->input, {}), mailbox_->input_closed};
      });
  options_.input = std::move(fed.first);
  input_taken_ = 0;
  return !options_.input.empty() || fed.second;
}

Result<Bytes> RunningScript::read(Nanoseconds deadline) {
  const RunHold hold(scheduler());
  if (input_taken_ == options_.input.size() && options_.read_input) {
    std::string more;
    consult(
        journal(), [] { return Question{Event::Input}; }, more,
        [&] { call_host([&] { more = options_.read_input(); }); });
    options_.input = std::move(more);
    input_taken_ = 0;
  }
  for (bool again = false; options_.input_stays_open && input_taken_ == options_.input.size() && !take_fed_input();
       again = true) {
    // How often a task is woken depends on timing, so only its first wait is paid for.
    if (again) owe(-price::kSwitch - (deadline != kNever ? price::kAllocation : 0));
    if (!scheduler().wait_for_host(deadline)) return Errno::TimedOut;
  }
  Bytes chunk(std::string_view(options_.input).substr(input_taken_, Stream::kChunk));
  input_taken_ += chunk.size();
  return chunk;
}

void RunningScript::begin_step() {
  if (options_.timeout_while_stepping) scheduler().postpone_timeout(steady_time() - last_step_end_);
  const std::lock_guard lock(mailbox_->mutex);
  mailbox_->news_since_step = mailbox_->may_wake = false;
}

void RunningScript::give_back_stacks(RunState state) {
  scheduler().shrink_stacks();
  // An open call, or a callback that is to finish later, may use what is on the stack.
  if ((state != RunState::Paused && state != RunState::OutOfFuel) || !mailbox_->calls.empty()) return;
  const Task* const paused = scheduler().running();
  if (const Context* context = paused != nullptr ? paused->context() : nullptr) stowed_.stow(*context);
}

void RunningScript::end_step(RunState state) {
  if (hosts_runs.load(std::memory_order_relaxed) > kCrowdOfRuns) give_back_stacks(state);
  if (options_.timeout_while_stepping) last_step_end_ = steady_time();
  const std::lock_guard lock(mailbox_->mutex);
  // The step may have missed news that came during it, but a run that does not wait will be stepped anyway.
  if (state != RunState::Waiting && state != RunState::Sleeping) mailbox_->news_since_step = false;
  mailbox_->may_wake = true;
  mailbox_->wake_if_due();
}

RunState RunningScript::step_scheduler(int64_t fuel) {
  std::unique_lock<std::recursive_mutex> turn;
  if (mailbox_) turn = take_turn();
  const Override stepping(stepping_, true);
  const MeterScope scope(core_->meter);
  PlainLocale locale;
  locale_ = &locale;
  if (is_hosts_) begin_step();
  RunState state = [&] {
    const Override tasks_run(run_of_task, this);
    return journal_ ? journal_->step(fuel) : scheduler().step(fuel);
  }();
  if (state == RunState::Done && (clipper_ || last_write_) && !finish_truncated_output()) state = RunState::Waiting;
  if (state == RunState::Done) finish();
  else if (is_hosts_) end_step(state);
  return state;
}

Step RunningScript::step(uint64_t fuel) {
  static_assert(static_cast<int>(RunState::Stopped) == static_cast<int>(Step::Stopped));
  if (stepping_) throw Error("a run cannot be stepped from one of its own callbacks");
  const RunState state = done_ ? RunState::Done : step_scheduler(bounded(fuel));
  if (state != RunState::Done || !std::exchange(exit_is_due_, false)) return static_cast<Step>(state);
  // A copy, since the sandbox is idle now, and the hook may replace itself.
  if (const auto at_exit = core_->added ? core_->added->hooks.at_exit : nullptr) at_exit(outcome_);
  if (callback_error_) std::rethrow_exception(std::exchange(callback_error_, nullptr));
  return Step::Done;
}

int64_t RunningScript::sleep_ns() const { return std::min(due_ns(), kLongestPoll); }

int64_t RunningScript::due_ns() const {
  return done_ ? 0 : scheduler().time_until_due(!(is_hosts_ && options_.timeout_while_stepping));
}

uint64_t RunningScript::fuel_left() const {
  if (done_) return 0;
  return static_cast<uint64_t>(
      std::clamp<int64_t>(scheduler().limits().fuel - meter().fuel_used(), 0, scheduler().limits().fuel));
}

void RunningScript::wait(Nanoseconds most) {
  constexpr Nanoseconds kLongest = 3600 * kSecond;  // a deadline much further off would overflow
  if (done_) return;
  Mailbox& box = *mailbox();
  std::unique_lock lock(box.mutex);
  box.arrived.wait_for(lock, std::chrono::nanoseconds(std::min({most, due_ns(), kLongest})), [&] { return box.news; });
  box.news = false;
}

std::string RunningScript::trap_message(TrapKind kind) const {
  const auto exceeded = [](std::string_view what, auto limit, std::string_view flag) {
    return std::string(formatted("{} (limit {}; raise it with {})", what, limit, flag));
  };
  switch (kind) {
    case TrapKind::Fuel: return exceeded("out of fuel", scheduler().limits().fuel, "--fuel");
    case TrapKind::Memory: return exceeded("out of memory", limits_.memory, "--memory");
    case TrapKind::Output: return exceeded("too much output", limits_.output, "--max-output");
    case TrapKind::Timeout:
      return exceeded("out of time", static_cast<double>(limits_.timeout_ns) / kSecond, "--timeout");
    case TrapKind::Depth: return exceeded("nested too deep", limits_.depth, "--max-depth");
    case TrapKind::Tasks: return exceeded("too many tasks", limits_.tasks, "--max-tasks");
    case TrapKind::Files: return exceeded("too many files", limits_.files, "--max-files");
    case TrapKind::Deadlock: return "deadlock: every task is waiting, and nothing can wake one";
    case TrapKind::Host: return "the host is out of memory or descriptors (the run was within its limits)";
    default: return "cancelled";
  }
}

void RunningScript::finish() {
  SandboxCore::Guest& guest = *core_->guest;
  if (journal_) journal_->close();
  if (core_->options.session) note_if_shell_ended();  // a job may have ended it since
  TrapKind kind = core_->meter.trap_kind();
  outcome_.fuel = static_cast<uint64_t>(scheduler().fuel_billed());
  outcome_.peak_memory =
      std::min(std::max<uint64_t>(core_->meter.memory_peak(), uncounted_memory_) - uncounted_memory_, limits_.memory);
  outcome_.orphans = scheduler().orphans();
  outcome_.exited = guest.shell.ended_by_exit() && kind == TrapKind::None;
  core_->meter.end_run();
  scheduler().profiler = nullptr;
  scheduler().refuels = false;
  if (is_hosts_) --hosts_runs;
  std::function<void()> unwanted;
  if (mailbox_) {
    mailbox_->post([&] {
      mailbox_->scheduler = nullptr;
      unwanted.swap(mailbox_->wake);
    });
  }
  core_->current = nullptr;
  done_ = true;
  try {
    tidy_sandbox();
  } catch (const std::bad_alloc&) {
    if (kind == TrapKind::None) kind = TrapKind::Host;
  }
  if (kind != TrapKind::None) {
    Trap& report = report_trap(kind, std::max(scheduler().trap_line(), 1));
    report.stack = shown_calls(scheduler().trap_stack());
    report.file = shown_file(scheduler().trap_file());
  }
  if (recorder_) outcome_.profile = std::make_shared<Profile>(std::exchange(recorder_, nullptr)->finish(outcome_));
  if (core_->options.session) end_turn();
}

// Then the turn ends as any script does.
void RunningScript::note_if_shell_ended() {
  const SandboxCore::Guest& guest = *core_->guest;
  if (core_->meter.trap_kind() != TrapKind::None) return;
  if (guest.shell.ended_by_exit() || guest.process.signals.killed_by() != 0)
    options_.interactive = scheduler().keeps_jobs = false;
}

void RunningScript::end_turn() {
  // Python tells an edit from its cached bytecode by the file's size and its time in whole seconds.
  scheduler().timeline.idle_time = later(scheduler().timeline.idle_time, kSecond);
  SandboxCore::Guest& guest = *core_->guest;
  if (!options_.interactive) {
    outcome_.exited = true;
    return Internals::reset_shell_keeping_user(Internals::sandbox(core_));
  }
  if (outcome_.trap) {
    outcome_.orphans = inherited_tasks_;
    guest.shell.jobs.forget_all();
    guest.shell.set_status(kTrapStatus);
  }
  forget_regexes(guest.kernel);
  outcome_.jobs = scheduler().parked_tasks();
  const Descriptors& descriptors = guest.process.descriptors;
  bool live = outcome_.jobs > 0 || guest.shell.jobs.count_numbered() > 0 || !descriptors.only_standard();
  for (int fd = 0; fd < 3; ++fd) {
    const auto* stream = dynamic_cast<const HostStream*>(descriptors[fd]);
    live = live || stream == nullptr || stream->number() != fd;
  }
  core_->holds_live_state = live;
}

void RunningScript::tidy_sandbox() {
  SandboxCore::Guest& guest = *core_->guest;
  const StringMap<Unsupported> unsupported = std::exchange(guest.kernel.unsupported, {});
  guest.kernel.proc.end_run();
  guest.kernel.tree.allow_entries(Meter::kUnlimited);
  guest.loader.precompiled = nullptr;
  if (!core_->options.session) guest.shell.jobs.forget_all();
  guest.shell.reset_after_run();
  if (journal_ && core_->added) {
    core_->added->end_run(guest.process.files);
    core_->connect();
  }
  if (!options_.interactive) guest.process.descriptors = Descriptors();
  for (const auto& entry : unsupported) {
    outcome_.unsupported.push_back({entry.value.line, std::string(entry.value.command), std::string(entry.value.what)});
  }
}

Trap& RunningScript::report_trap(TrapKind kind, int line) {
  constexpr std::string_view kKinds[] = {"",      "fuel",  "memory",   "output",    "timeout", "depth",
                                         "tasks", "files", "deadlock", "cancelled", "memory"};
  Trap& report = outcome_.trap.emplace();
  report.kind = kKinds[static_cast<size_t>(kind)];
  report.line = line;
  report.message = "fuelsh: line " + std::to_string(report.line) + ": " + trap_message(kind);
  outcome_.status = kTrapStatus;
  if (!options_.write_output) (options_.merge_output ? outcome_.out : outcome_.err) += report.message + '\n';
  return report;
}

}  // namespace fuelsh
