#include "host/api/running_script.h"

#include <algorithm>

#include "host/api/embedding.h"
#include "host/api/plain_locale.h"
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

}  // namespace

class HostStream final : public Stream {
 public:
  HostStream(CurrentRun& run, int fd) : run_(&run), fd_(fd) {}

  void unread(const Bytes& rest) override { run_->unread.prepend(rest); }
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
      limits_(options_.limits.value_or(core_->options.limits)) {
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
  scheduler().begin(std::move(main), {bounded(limits_.fuel), static_cast<size_t>(bounded(limits_.memory)),
                                      limits_.timeout_ns == kNoLimit ? kNever : bounded(limits_.timeout_ns),
                                      bounded(limits_.depth), bounded(limits_.tasks)});
  scheduler().profiler = recorder_.get();
  guest.shell.reports_calls = guest.shell.must_report_calls();
  core_->current = this;
}

RunningScript::~RunningScript() {
  if (done_) return;
  options_.write_output = nullptr;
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

void RunningScript::call_host(FunctionRef<void()> call) {
  scheduler().call_on_host([&] {
    try {
      const PlainLocale::Lifted hosts_own(*locale_);
      call();
    } catch (...) {
      callback_error_ = std::current_exception();
      core_->meter.mark_trapped(TrapKind::Cancelled);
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

Errno RunningScript::write(int fd, std::string_view text) {
  if (options_.merge_output) fd = 1;
  const std::string_view allowed = text.substr(0, std::min<uint64_t>(text.size(), limits_.output - output_written_));
  output_written_ += allowed.size();
  bool written = true;
  if (options_.write_output) call_host([&] { written = options_.write_output(fd, allowed); });
  else (fd == 1 ? outcome_.out : outcome_.err) += allowed;
  if (allowed.size() < text.size()) trap(TrapKind::Output);
  return written ? Errno::Ok : Errno::Io;
}

// False if there is none yet, and more may come.
bool RunningScript::take_fed_input() {
  const std::lock_guard lock(mailbox_->mutex);
  options_.input = std::exchange(mailbox_->input, {});
  input_taken_ = 0;
  return !options_.input.empty() || mailbox_->input_closed;
}

Result<Bytes> RunningScript::read(Nanoseconds deadline) {
  if (input_taken_ == options_.input.size() && options_.read_input) {
    call_host([&] {
      options_.input = options_.read_input();
      input_taken_ = 0;
    });
  }
  while (options_.input_stays_open && input_taken_ == options_.input.size() && !take_fed_input()) {
    if (!scheduler().wait_for_host(deadline)) return Errno::TimedOut;
  }
  Bytes chunk(std::string_view(options_.input).substr(input_taken_, Stream::kChunk));
  input_taken_ += chunk.size();
  return chunk;
}

RunState RunningScript::step_scheduler(int64_t fuel) {
  std::unique_lock<std::recursive_mutex> turn;
  if (mailbox_) turn = std::unique_lock(mailbox_->turn);
  const Override stepping(stepping_, true);
  const MeterScope scope(core_->meter);
  PlainLocale locale;
  locale_ = &locale;
  const RunState state = scheduler().step(fuel);
  if (state == RunState::Done) finish();
  return state;
}

Step RunningScript::step(uint64_t fuel) {
  static_assert(static_cast<int>(RunState::Waiting) == static_cast<int>(Step::Waiting));
  if (done_) return Step::Done;
  if (stepping_) throw Error("a run cannot be stepped from one of its own callbacks");
  const RunState state = step_scheduler(bounded(fuel));
  if (state != RunState::Done) return static_cast<Step>(state);
  // A copy, since the sandbox is idle now, and the hook may replace itself.
  if (const auto at_exit = core_->added ? core_->added->hooks.at_exit : nullptr) at_exit(outcome_);
  if (callback_error_) std::rethrow_exception(std::exchange(callback_error_, nullptr));
  return Step::Done;
}

int64_t RunningScript::sleep_ns() const {
  constexpr Nanoseconds kLongest = kSecond / 20;  // so that a timeout is noticed soon
  if (done_) return 0;
  return core_->options.real_clock ? std::min(scheduler().sleep_needed(), kLongest) : kLongest;
}

void RunningScript::wait() {
  if (done_) return;
  Mailbox& box = *mailbox();
  std::unique_lock lock(box.mutex);
  box.arrived.wait_for(lock, std::chrono::nanoseconds(sleep_ns()), [&] { return box.news; });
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
  TrapKind kind = core_->meter.trap_kind();
  outcome_.fuel = static_cast<uint64_t>(scheduler().fuel_billed());
  outcome_.peak_memory = std::min<uint64_t>(core_->meter.memory_peak(), limits_.memory);
  outcome_.orphans = scheduler().orphans();
  outcome_.exited = guest.shell.ended_by_exit() && kind == TrapKind::None;
  core_->meter.end_run();
  scheduler().profiler = nullptr;
  if (mailbox_) mailbox_->post([&] { mailbox_->scheduler = nullptr; });
  core_->current = nullptr;
  done_ = true;
  try {
    tidy_sandbox();
  } catch (const std::bad_alloc&) {
    if (kind == TrapKind::None) kind = TrapKind::Host;
  }
  if (kind != TrapKind::None) {
    std::vector<StackFrame>& stack = report_trap(kind, std::max(scheduler().trap_line(), 1)).stack;
    for (const Locator::Call& call : scheduler().trap_stack()) stack.push_back({call.function, call.line});
  }
  if (recorder_) outcome_.profile = std::make_shared<Profile>(std::exchange(recorder_, nullptr)->finish(outcome_));
}

void RunningScript::tidy_sandbox() {
  SandboxCore::Guest& guest = *core_->guest;
  const StringMap<Unsupported> unsupported = std::exchange(guest.kernel.unsupported, {});
  guest.kernel.tree.allow_entries(Meter::kUnlimited);
  guest.loader.precompiled = nullptr;
  guest.shell.jobs.forget_all();
  guest.shell.reset_after_run();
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
