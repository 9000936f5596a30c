#include "vm/job_control.h"

#include <algorithm>

#include "runtime/base/override.h"
#include "runtime/state/job_control.h"

namespace fuelsh {
namespace {

class CompiledJob final : public JobRecord {
 public:
  explicit CompiledJob(CommandPlace place) : place_(std::move(place)) {}

  String command() const override {
    const Prepaid keeps_turn(0);  // the table may be another shell's
    return String(place_.text().view());
  }

 private:
  CommandPlace place_;
};

// Runs the EXIT trap of a shell that was killed while its child ran, since the child has that shell's stack.
class HeirTask final : public Task {
 public:
  HeirTask(Vm& dying, Task& original, int signal) : original_(&original), ignored_(dying.process.signals.ignored) {
    Process& process = process_.emplace(dying.process, Process::Child{});
    process.signals.renumber(dying.process.pid());
    process.parent_pid = dying.process.parent_pid;
    process.signals.ignored |= signal_bit(signal);  // which may still be on its way round the group
    process.signals.assign_to(*this);
    uncover_command(dying, process.descriptors);
    Vm& heir = vm_.emplace(dying, process);
    heir.detach();
    heir.state.subshell_depth = dying.state.subshell_depth;
    heir.state.traps = dying.state.traps;
    heir.update_cautions();
    std::swap(heir.jobs, dying.jobs);
  }

 private:
  int run() override {
    vm_->process.signals.ignored = ignored_;
    return vm_->run_process([] {});
  }
  void finish() override {
    Scheduler& scheduler = process_->scheduler();
    vm_.reset();
    process_.reset();
    scheduler.announce_end(*std::exchange(original_, nullptr));
  }

  Ref<Task> original_;
  uint64_t ignored_;
  std::optional<Process> process_;
  std::optional<Vm> vm_;
};

}  // namespace

void uncover_command(const Vm& vm, Descriptors& descriptors) {
  const Instruction& running = *vm.frame->pc;
  if ((running.op != Op::Call && running.op != Op::CallFirst) || !running.has(mode::kScoped)) return;
  for (auto entry = std::reverse_iterator(vm.undo.end());
       entry.base() != vm.undo.begin() && entry->kind != Undo::kScope; ++entry) {
    owe(price::kStep);
    if (entry->kind == Undo::kDescriptor) descriptors.set(static_cast<int>(entry->number), entry->stream);
  }
}

bool may_fork(Vm& vm) {
  constexpr Status kCannotFork = 254;
  Process& process = vm.process;
  const int64_t most = process.limits.soft('u');
  if (most == ResourceLimit::kNone || process.files.who.is_root()) return true;
  for (Nanoseconds pause = kSecond;; pause *= 2) {
    int64_t count = 0;
    process.scheduler().for_each_process(
        [&](const SignalTarget& each) { count += each.process.files.who.user == process.files.who.user ? 1 : 0; });
    if (count < most) return true;
    const bool retries = pause <= 8 * kSecond;
    process.write_error(formatted("{}: fork: {}Resource temporarily unavailable\n", Text(vm.state.name).view(),
                                  retries ? "retry: " : ""));
    if (!retries) break;
    process.scheduler().sleep_until(later(process.now(), pause));
  }
  vm.fatal(kCannotFork);
  return false;
}

Ref<JobRecord> prepare_job(Vm& vm, Vm& job, Task& task, bool is_pipeline) {
  owe(2 * price::kAllocation);
  Ref<JobRecord> record = make<CompiledJob>(vm.running_command());
  record->directory = vm.state.directory;
  if (vm.has_job_control()) record->group = job.process.signals.group = job.process.pid();
  if (!is_pipeline) {
    record->members.push_back({job.process.pid(), Ref(&task)});
    return record;
  }
  job.process.signals.hidden = true;
  job.job_role.pipeline = record;
  job.state.options.set(ShellOption::LastPipe, false);
  return record;
}

int await_job_start(Vm& vm, const Ref<Task>& task, JobRecord& record, int pid) {
  while (record.members.empty() && !task->finished()) vm.process.scheduler().wait(task->changed());
  if (record.members.empty()) record.members.push_back({pid, task});  // a DEBUG trap has ended it first
  return record.members.back().pid;
}

void prepare_stage(Vm& vm, Vm& stage, Task& task, int leader) {
  SignalTarget& signals = stage.process.signals;
  JobRecord* job = vm.job_role.pipeline.get();
  if (job != nullptr ? job->group != 0 : vm.has_job_control()) signals.group = leader;
  if (job == nullptr) {
    stage.job_role.place = JobRole::kStage;
    return;
  }
  if (job->group != 0) job->group = leader;
  stage.process.parent_pid = vm.process.parent_pid;
  job->members.push_back({signals.pid(), Ref(&task)});
  vm.process.scheduler().current().changed().wake_all();
}

void finish_foreground(Vm& vm, int pid, int signal) {
  if (signal != 0 && !vm.job_role.pipeline) {
    const String notice =
        death_notice(vm, pid, signal, true, [&] { return String(vm.running_command().text().view()); });
    Descriptors own = vm.process.descriptors;
    uncover_command(vm, own);
    if (own[2] != nullptr && !notice.empty()) own[2]->write(notice);
  }
  if (vm.jobs.count_numbered() > 0) report_jobs(vm);
}

bool Vm::bequeath(Task& task, int signal) {
  const Prepaid keeps_turn(0);
  const bool has_last_words = signal != kSigKill && state.traps.is_active(kExitTrap);
  if (has_last_words) {
    const Ref<Task> heir = make<HeirTask>(*this, task, signal);
    heir->awaited_at_exit = task.awaited_at_exit;
    process.scheduler().start(heir);
  }
  state.traps.deactivate(kEveryTrap);
  owe(std::ssize(undo));
  for (Undo& entry : undo) entry.stream = nullptr;
  return has_last_words;
}

// In bash only a stage that is a simple command does.
bool Vm::sees_parents_jobs() const {
  if (is_dash()) return false;
  if (job_role.place != JobRole::kStage) return job_role.place == JobRole::kSubstitution;
  owe(std::ssize(undo));
  return (frame == nullptr || frame->is_whole_process) &&
         std::ranges::none_of(undo, [](const Undo& entry) { return entry.kind == Undo::kLoop; });
}

// The sandbox's own shell was started by no program. A script that the host gave as text is not shown.
String Vm::describe_program() const {
  if (!launched_as.is_empty_text()) return String(launched_as.view());
  Vector<std::string_view> words{"bash"};
  if (!script_file_.is_empty_text()) words.push_back(script_file_.view());
  return RunningProgram{.path = "/usr/bin/bash", .words = words}.describe();
}

// Where bash would look: before a command, and after one when its own redirections are undone.
bool Vm::takes_signals_at(const Frame& running, const Instruction& next) {
  if (running.is_fragment) return false;
  return next.has(Instruction::kStartsCommand) || next.op == Op::CheckStatus || next.op == Op::End ||
         next.op == Op::Subshell || next.op == Op::Pipeline || next.op == Op::Background;
}

void Vm::run_signal_handlers() {
  SignalTarget& signals = process.signals;
  // Only a signal that comes later can break into a handler.
  uint64_t arrived = 0;
  while ((arrived = (arrived | std::exchange(signals.pending, 0)) & signals.caught) != 0 && flow == Flow::None) {
    const int signal = std::countr_zero(arrived) + 1;
    arrived &= ~signal_bit(signal);
    update_cautions();
    if (signal != kSigChild) {
      trap_runner.run(signal);
    } else if (signals.last_heeded == INT32_MAX) {
      // Once for each child, and never within itself.
      const Override heeded(signals.last_heeded, process.kernel().last_pid);
      do {
        signals.children_ended = std::max(signals.children_ended - 1, 0);
        trap_runner.run(signal);
      } while (signals.children_ended > 0 && flow == Flow::None);
    }
  }
  signals.pending = arrived;
  update_cautions();
}

}  // namespace fuelsh
