#include "host/api/running_script.h"

#include <algorithm>

#include "runtime/regex/regex.h"

namespace fuelsh {
namespace {

constexpr int kTrapStatus = 125;

int64_t bounded(uint64_t limit) { return static_cast<int64_t>(std::min<uint64_t>(limit, Meter::kUnlimited)); }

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
  Result<Bytes> read_some(size_t most, Nanoseconds /*deadline*/) override {
    if (fd_ != 0) return Errno::BadDescriptor;
    if (run_->unread.empty()) run_->unread = run_->script->read();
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
    if (!script_.options_.interactive) script_.world_->inside->process.descriptors = Descriptors();
  }

  RunningScript& script_;
};

RunningScript::RunningScript(std::shared_ptr<World> world, std::string script, RunOptions options)
    : world_(std::move(world)),
      script_(std::move(script)),
      options_(std::move(options)),
      limits_(options_.limits.value_or(world_->limits)) {
  for (const auto& [name, on] : options_.shell_options) {
    std::optional<ShellOption> which = option_named(name, false);
    if (!which && !(which = option_named(name, true))) throw Error(name + ": invalid option name");
    shell_options_.emplace_back(*which, on);
  }
  for (const std::string& argument : options_.args) {
    if (contains(argument, '\0')) throw Error("an argument cannot hold a NUL byte");
  }
  const MeterScope scope(world_->meter);
  World::Inside& inside = *world_->inside;
  auto& current = inside.machine.service<CurrentRun>();
  current.script = this;
  current.unread = {};
  forget_regexes(inside.machine);
  for (int fd = 0; fd < 3; ++fd) {
    if (inside.process.descriptors[fd] == nullptr) inside.process.descriptors.set(fd, make<HostStream>(current, fd));
  }
  inside.engine.limits = {static_cast<size_t>(bounded(limits_.script)), bounded(limits_.nesting)};
  inside.machine.tree.allow_entries(bounded(limits_.files));
  scheduler().begin(make<MainTask>(*this), {bounded(limits_.fuel), static_cast<size_t>(bounded(limits_.memory)),
                                            limits_.timeout_ns == kNoLimit ? kNever : bounded(limits_.timeout_ns),
                                            bounded(limits_.depth), bounded(limits_.tasks)});
  world_->running = true;
}

RunningScript::~RunningScript() {
  if (done_) return;
  options_.write_output = nullptr;
  scheduler().cancel();
  const MeterScope scope(world_->meter);
  while (scheduler().step(Meter::kUnlimited) != RunState::Done) {
  }
  finish();
}

Status RunningScript::run_main() {
  Vm& shell = world_->inside->shell;
  const Vector<std::string_view> arguments(options_.args.begin(), options_.args.end());
  ShellInvocation invocation{
      .name = options_.name, .arguments = arguments, .login = options_.login, .interactive = options_.interactive};
  invocation.options.assign(shell_options_.begin(), shell_options_.end());
  if (!options_.from_stdin) invocation.command = script_;
  if (options_.from_file) invocation.script = options_.name;
  return shell.process.signals.run([&] { return shell.run_main(invocation); });
}

Errno RunningScript::write(int fd, std::string_view text) {
  const std::string_view allowed = text.substr(0, std::min<uint64_t>(text.size(), limits_.output - output_written_));
  output_written_ += allowed.size();
  bool written = true;
  if (!options_.write_output) {
    (fd == 1 ? outcome_.out : outcome_.err) += allowed;
  } else {
    scheduler().call_on_host([&] {
      try {
        written = options_.write_output(fd, allowed);
      } catch (...) {
        callback_error_ = std::current_exception();
        world_->meter.mark_trapped(TrapKind::Cancelled);
      }
    });
  }
  if (allowed.size() < text.size()) trap(TrapKind::Output);
  return written ? Errno::Ok : Errno::Io;
}

Bytes RunningScript::read() {
  if (input_taken_ == options_.input.size() && options_.read_input) {
    scheduler().call_on_host([&] {
      try {
        options_.input = options_.read_input();
        input_taken_ = 0;
      } catch (...) {
        callback_error_ = std::current_exception();
        world_->meter.mark_trapped(TrapKind::Cancelled);
      }
    });
  }
  Bytes chunk(std::string_view(options_.input).substr(input_taken_, Stream::kChunk));
  input_taken_ += chunk.size();
  return chunk;
}

Step RunningScript::step(uint64_t fuel) {
  if (done_) return Step::Done;
  const MeterScope scope(world_->meter);
  const RunState state = scheduler().step(bounded(fuel));
  if (state != RunState::Done) return state == RunState::Paused ? Step::Paused : Step::Sleeping;
  finish();
  if (callback_error_) std::rethrow_exception(std::exchange(callback_error_, nullptr));
  return Step::Done;
}

// Short enough that a timeout or a cancellation is noticed soon.
int64_t RunningScript::sleep_ns() const { return done_ ? 0 : std::min(scheduler().sleep_needed(), kSecond / 20); }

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
    default: return "cancelled";
  }
}

void RunningScript::finish() {
  World::Inside& inside = *world_->inside;
  const TrapKind kind = world_->meter.trap_kind();
  outcome_.fuel = static_cast<uint64_t>(scheduler().fuel_billed());
  outcome_.peak_memory = std::min<uint64_t>(world_->meter.memory_peak(), limits_.memory);
  outcome_.orphans = scheduler().orphans();
  outcome_.exited = inside.shell.exited && kind == TrapKind::None;
  world_->meter.end_run();
  inside.machine.tree.allow_entries(Meter::kUnlimited);
  inside.shell.jobs.clear();
  for (const auto& entry : inside.machine.unsupported) {
    outcome_.unsupported.push_back({entry.value.line, std::string(entry.value.command), std::string(entry.value.what)});
  }
  inside.machine.unsupported.clear();
  world_->running = false;
  done_ = true;
  if (kind == TrapKind::None) return;

  constexpr std::string_view kKinds[] = {"",      "fuel",  "memory", "output",   "timeout",
                                         "depth", "tasks", "files",  "deadlock", "cancelled"};
  Trap& report = outcome_.trap.emplace();
  report.kind = kKinds[static_cast<size_t>(kind)];
  report.line = std::max(scheduler().trap_line(), 1);
  report.message = "fuelsh: line " + std::to_string(report.line) + ": " + trap_message(kind);
  for (const Locator::Call& call : scheduler().trap_stack()) report.stack.push_back({call.function, call.line});
  outcome_.status = kTrapStatus;
  if (!options_.write_output) outcome_.err += report.message + '\n';
}

Run::Run(std::unique_ptr<RunningScript> running) : running_(std::move(running)) {}
Run::Run(Run&&) noexcept = default;
Run& Run::operator=(Run&&) noexcept = default;
Run::~Run() = default;

Step Run::step(uint64_t fuel) { return running_->step(fuel); }
int64_t Run::sleep_ns() const { return running_->sleep_ns(); }
uint64_t Run::fuel() const { return running_->fuel(); }
int Run::line() const { return running_->done() ? 0 : running_->scheduler().line(); }

void Run::add_fuel(uint64_t fuel) {
  if (!running_->done()) running_->scheduler().add_fuel(bounded(fuel));
}

void Run::cancel() {
  if (!running_->done()) running_->scheduler().cancel();
}

Outcome& Run::outcome() {
  if (!running_->done()) throw Error("the run has not finished");
  return running_->outcome();
}

}  // namespace fuelsh
