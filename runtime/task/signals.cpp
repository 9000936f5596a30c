#include "runtime/task/signals.h"

#include <bit>

#include "runtime/process/process.h"

namespace fuelsh {
namespace {

// STOP, TSTP, TTIN and TTOU.
bool stops_process(int signal) { return signal >= kSigStop && signal <= kSigStop + 3; }
// All but CHLD to URG, and WINCH.
bool ends_process(int signal) { return (signal < kSigChild || signal > 23) && signal != 28; }
// Only a session's shell stays on a task that has ended.
bool is_between_turns(const Task& task) { return task.innermost == nullptr && task.finished(); }

}  // namespace

SignalTarget::SignalTarget(Process& owner, Scheduler& scheduler, int pid, const SignalTarget* parent)
    : process(owner),
      group(parent != nullptr ? parent->group : pid),
      session(parent != nullptr ? parent->session : pid),
      ignored(parent != nullptr ? parent->ignored : 0),
      started(parent != nullptr ? scheduler.now() : INT64_MIN),
      scheduler_(scheduler),
      pid_(pid) {
  scheduler.processes_.push_back(link_);
}

void SignalTarget::renumber(int pid) {
  if (session == pid_) group = session = pid;
  pid_ = pid;
}

char SignalTarget::state() const {
  return stopped_ ? 'T' : runs_child() || task_->sleeping || is_between_turns(*task_) ? 'S' : 'R';
}

// The sandbox's own shell lasts from run to run.
void SignalTarget::begin_run() {
  fuel_used = 0;
  fatal_signal_ = late_signal_ = killed_by_ = 0;
  stopped_ = shares_interrupt_ = false;
  const bool has_jobs = scheduler_.parked_tasks() > 0;
  scheduler_.heeds_exits = (has_jobs && scheduler_.heeds_exits) || (caught & signal_bit(kSigChild)) != 0;
  scheduler_.limits_files = (has_jobs && scheduler_.limits_files) || process.limits.any();
  if (has_jobs) task_ = scheduler_.main_.get();  // they may run before it does
}

void SignalTarget::count_turn(int64_t fuel) {
  fuel_used += fuel;
  if (process.limits.any()) [[unlikely]]
    enforce_limits(process);
}

void SignalTarget::note(std::string_view what) {
  const SignalTarget* sender = scheduler_.current().innermost;
  process.kernel().note_unsupported(sender == nullptr || sender->process.name.empty() ? "bash" : sender->process.name,
                                    what);
}

void SignalTarget::deliver(int signal, Reach reach) {
  if (!is_present() || signal == 0) return;
  if (signal == kSigContinue && stopped_) resume();
  if (signal != kSigKill && signal != kSigStop) {
    if ((caught & signal_bit(signal)) != 0) return make_pending(signal);
    if ((ignored & signal_bit(signal)) != 0) return;
  }
  if (stops_process(signal)) return stop(signal);
  if (!ends_process(signal)) return;
  if (stopped_ && signal != kSigKill) {
    pending |= signal_bit(signal);
    return;
  }
  const bool as_bash = process.kernel().as_linux && process.shell != nullptr && listener->is_bash_itself();
  if (as_bash && signal == kSigQuit) return;
  if (as_bash && signal == kSigInt && runs_child()) {
    scheduler_.heeds_exits = shares_interrupt_ = true;
    return;
  }
  if (!runs_child() || fatal_signal_ != 0 || !leaves_orphan(signal, reach)) end(signal);
}

void SignalTarget::make_pending(int signal) {
  if (process.shell != nullptr && !process.kernel().as_linux)
    return note("running a signal's handler (L-SIG-001; use --linux)");
  pending |= signal_bit(signal);
  if (process.shell != nullptr) listener->signal_arrived();
  if (!task_->interruptible || task_->innermost != this) return;
  task_->interrupted = true;
  if (std::exchange(task_->sleeping, false)) scheduler_.make_ready(*task_);
}

void SignalTarget::stop(int signal) {
  if (!process.kernel().as_linux) return note("stopping a process (L-PROC-002; use --linux)");
  // Only STOP stops a group that no shell with job control could wake.
  if (stopped_ || fatal_signal_ != 0 || (signal != kSigStop && group == session) || is_between_turns(*task_)) return;
  scheduler_.heeds_exits = stopped_ = true;
  if (outer_ == nullptr) {
    task_->stopped_by = static_cast<uint8_t>(signal);
    task_->changed().wake_all();
    scheduler_.task_ended().wake_all();
  } else if (group != outer_->group && outer_->process.shell != nullptr && outer_->listener->has_job_control()) {
    note("going on after a foreground command is stopped (L-SIG-002)");
  }
  if (runs_child()) return;
  task_->parked = true;
  if (task_ == &scheduler_.current()) stay_stopped();
}

void SignalTarget::stay_stopped() {
  WaitQueue nobody;
  while (stopped_) {
    task_->parked = true;
    scheduler_.wait(nobody);
  }
}

void SignalTarget::resume() {
  stopped_ = false;
  if (outer_ == nullptr) task_->stopped_by = 0;
  if (!runs_child()) {
    task_->parked = false;
    scheduler_.make_ready(*task_);
  }
  const uint64_t held = pending & ~caught;
  pending &= caught;
  if (held != 0) deliver(std::countr_zero(held) + 1);
}

// The child needs the stack that this process is on, and so does this one's parent if it is on the same task.
bool SignalTarget::leaves_orphan(int signal, Reach reach) {
  const SignalTarget& child = *task_->innermost;
  const bool as_linux = process.kernel().as_linux;
  const bool is_main = task_ == scheduler_.main_.get() && outer_ == nullptr;
  const bool is_job = outer_ == nullptr && !is_main;
  // The parent can wait for a child that is about to end anyway.
  const bool child_ends = reach == Reach::Group ? child.group == group && (child.ignored & signal_bit(signal)) == 0
                                                : task_ == &scheduler_.current() && !is_main;
  if (!as_linux || (!is_job && !child_ends)) {
    if (reach == Reach::Alone && !is_main && task_ != &scheduler_.current() && child.process.name != "sleep") {
      note(as_linux ? "the child of a foreground command outliving it (L-SIG-002)"
                    : "a child outliving its parent (L-SIG-001; use --linux)");
    }
    return false;
  }
  late_signal_ = static_cast<uint8_t>(signal);
  stopped_ = false;
  scheduler_.heeds_exits = true;
  if (!is_job) return true;
  task_->killed_by = late_signal_;
  task_->stopped_by = 0;
  task_->abandoned = true;
  const bool has_heir = process.shell != nullptr && listener->bequeath(*task_, signal);
  process.descriptors = Descriptors();
  if (!has_heir) {
    scheduler_.announce_end(*task_);
    tell_parent();
  }
  return true;
}

void SignalTarget::end(int signal) {
  if (fatal_signal_ == 0 || signal == kSigKill) fatal_signal_ = static_cast<uint8_t>(signal);
  stopped_ = task_->parked = false;
  if (is_between_turns(*task_)) {
    killed_by_ = std::exchange(fatal_signal_, 0);
    task_ = nullptr;
    scheduler_.keeps_jobs = false;
    return;
  }
  if (task_->innermost == nullptr) return scheduler_.make_ready(*task_);  // not started: `run` will see it
  task_->signalled = true;
  if (task_ != &scheduler_.current()) return scheduler_.make_ready(*task_);
  owe(price::kUnwind);
  throw Killed{};
}

bool SignalTarget::ends_here() const {
  for (const SignalTarget* outer = outer_; outer != nullptr; outer = outer->outer_) {
    if (outer->fatal_signal_ != 0) return false;
  }
  return true;
}

bool SignalTarget::hold_signal() {
  if (fatal_signal_ == 0 || fatal_signal_ == kSigKill || !ends_here()) return false;
  task_->signalled = false;
  return true;
}

void SignalTarget::release_signal() {
  task_->signalled = true;
  throw Killed{};
}

int SignalTarget::take_fatal_status() {
  task_->signalled = false;
  killed_by_ = std::exchange(fatal_signal_, 0);
  if (outer_ == nullptr && !task_->abandoned) task_->killed_by = killed_by_;
  return 128 + killed_by_;
}

void SignalTarget::tell_parent() {
  SignalTarget* parent = outer_ != nullptr ? outer_ : scheduler_.find_process(process.parent_pid);
  if (hidden || parent == nullptr || !parent->is_present() || (parent->caught & signal_bit(kSigChild)) == 0 ||
      pid_ > parent->last_heeded) {
    return;
  }
  ++parent->children_ended;
  parent->make_pending(kSigChild);
}

// This process has ended, and whatever befell the one around it meanwhile takes effect.
void SignalTarget::return_to_parent() {
  if (outer_ != nullptr || !scheduler_.current().abandoned) tell_parent();
  if (outer_ == nullptr) return;
  if (outer_->late_signal_ != 0) outer_->end(std::exchange(outer_->late_signal_, 0));
  if (std::exchange(outer_->shares_interrupt_, false) && killed_by_ == kSigInt) outer_->end(kSigInt);
  outer_->stay_stopped();
}

}  // namespace fuelsh
