#include "runtime/task/scheduler.h"

#include <algorithm>
#include <new>
#include <stdexcept>

#include "runtime/task/profiler.h"
#include "runtime/task/signals.h"

namespace fuelsh {
namespace {

// The part of its stack that a task is taken to touch.
constexpr size_t kTaskBytes = 16 << 10;
// What recursions have left on the stacks is not counted, so it is given back once it could be this part of the limit.
constexpr size_t kUncountedStackShare = 8;

}  // namespace

void WaitQueue::wake_waiting() {
  while (Task* task = waiting_.front()) task->scheduler_->make_ready(*task);
}

Scheduler::Scheduler(Meter& meter, HostClock clock, Nanoseconds epoch)
    : timeline{epoch}, meter_(meter), clock_(clock) {}

void Scheduler::begin(Ref<Task> main, const RunLimits& limits) {
  limits_ = limits;
  slice_end_ = 0;
  quantum_end_ = quantum;
  final_fuel_ = -1;
  orphans_ = trap_line_ = 0;
  trap_stack_.clear();
  ending_orphans_ = paused_ = false;
  orphan_deadline_ = kNever;
  cancelled_.store(false, std::memory_order_relaxed);
  wall_deadline_ = limits.timeout == kNever ? kNever : later(clock_.monotonic(), limits.timeout);
  const size_t allowance = meter_.memory_allowance(limits.memory);
  began_within_memory_ = meter_.memory_held() <= allowance;
  main_ = std::move(main);
  admit(main_);
  meter_.begin_run(this, allowance);
  if (meter_.memory_held() > allowance) meter_.mark_trapped(TrapKind::Memory);
}

void Scheduler::admit(const Ref<Task>& task) {
  meter_.reserve(kTaskBytes);
  task->scheduler_ = this;
  task->retain();
  live_.push_back(task->live_link_);
  ++live_count_;
  make_ready(*task);
}

void Scheduler::start(const Ref<Task>& task) {
  if (live_count_ > limits_.tasks) trap(TrapKind::Tasks);  // the main task is not counted
  owe(price::kTask);
  task->depth = current_->depth;
  task->start_line = line();
  admit(task);
  if (profiler != nullptr) profiler->task_started(*task);
}

RunState Scheduler::step(int64_t fuel) {
  if (final_fuel_ >= 0) return RunState::Done;
  // The step that ends a cancelled run grants it nothing.
  if (cancelled_.load(std::memory_order_relaxed)) meter_.mark_trapped(TrapKind::Cancelled);
  else
    slice_end_ =
        std::min(std::min(slice_end_, meter_.fuel_used()) + std::min(fuel, Meter::kUnlimited), Meter::kUnlimited);
  while (live_count_ > 0) {
    if (paused_) {
      paused_ = false;
      run_task(*current_);
    } else if (Task* task = ready_.front()) {
      task->queue_link_.unlink();
      run_task(*task);
    } else if (const std::optional<RunState> stalled = advance_when_idle()) {
      return *stalled;
    }
    if (paused_) return RunState::Paused;
  }
  return settle();
}

// Every task has ended. Their last instructions, and their unwinding, have not met a checkpoint yet.
RunState Scheduler::settle() {
  const bool cut_short = cancelled_.load(std::memory_order_relaxed) || meter_.trap_kind() == TrapKind::Cancelled ||
                         meter_.trap_kind() == TrapKind::Timeout;
  if (!cut_short && std::min(meter_.fuel_used(), limits_.fuel) > slice_end_) return RunState::Paused;
  if (meter_.fuel_used() > limits_.fuel) meter_.mark_trapped(TrapKind::Fuel);
  if (meter_.trap_kind() != TrapKind::None && began_within_memory_) meter_.note_trap_within(limits_.memory);
  final_fuel_ = fuel_billed();
  timeline.earlier_fuel += meter_.fuel_used();
  meter_.owe(-meter_.fuel_used());
  main_ = nullptr;
  return RunState::Done;
}

void Scheduler::run_task(Task& task) {
  current_ = &task;
  if (profiler != nullptr) profiler->task_runs(task);
  arm_meter();
  if (!task.fiber_) {
    try {
      if (meter_.trap_kind() == TrapKind::None) task.fiber_.emplace(task_main, &task);
    } catch (const Trapped&) {  // NOLINT(bugprone-empty-catch): the meter has recorded it
    }
    if (!task.fiber_) return retire(task);
  }
  switch_context(host_, task.fiber_->context);
  while (host_call_ != nullptr) {
    if (meter_.trap_kind() == TrapKind::None) meter_.set_checkpoint(Meter::kUnlimited);
    (*std::exchange(host_call_, nullptr))();
    arm_meter();
    switch_context(host_, task.fiber_->context);
  }
  if (task.finished_) return retire(task);
  if (static_cast<size_t>(live_count_) * Fiber::kMostResident > limits_.memory / kUncountedStackShare)
    trim_stack(task.fiber_->context);
  if (!paused_) current_ = nullptr;
}

Context& Scheduler::task_main(void* argument) {
  Task& task = *static_cast<Task*>(argument);
  try {
    task.status_ = task.run();
  } catch (const Trapped&) {  // NOLINT(bugprone-empty-catch): the meter has recorded it
  } catch (const std::bad_alloc&) {
    current_meter->mark_trapped(TrapKind::Host);
  } catch (const std::length_error&) {
    current_meter->mark_trapped(TrapKind::Memory);
  }
  task.finished_ = true;
  return task.scheduler_->host_;
}

void Scheduler::retire(Task& task) {
  task.finished_ = true;
  task.locator = nullptr;
  task.finish();
  if (profiler != nullptr) profiler->task_ended(task);
  task.fiber_.reset();
  task.live_link_.unlink();
  task.queue_link_.unlink();
  task.joiners_.wake_all();
  task_ended_.wake_all();
  --live_count_;
  current_ = nullptr;
  meter_.release(kTaskBytes);
  if (task.drop()) delete &task;
}

void Scheduler::arm_meter() {
  if (meter_.trap_kind() == TrapKind::None) meter_.set_checkpoint(std::min({limits_.fuel, slice_end_, quantum_end_}));
}

void Scheduler::suspend() {
  switch_context(current_->fiber_->context, host_);
  if (meter_.trap_kind() != TrapKind::None) throw Trapped{};
  if (current_->signalled) {
    owe(price::kUnwind);
    throw Killed{};
  }
}

void Scheduler::checkpoint() {
  // A large charge is paid in as many slices as it takes, before its work is done.
  while (meter_.fuel_used() > slice_end_ && slice_end_ < limits_.fuel) {
    paused_ = true;
    suspend();
  }
  if (meter_.fuel_used() > limits_.fuel) trap(TrapKind::Fuel);
  if (meter_.fuel_used() > quantum_end_) {
    check_host();
    if (meter_.trap_kind() != TrapKind::None) throw Trapped{};
    if (meter_.keeps_turn()) return arm_meter();  // the next charge comes here again
    quantum_end_ = meter_.fuel_used() + quantum;
    if (main_->finished_) end_orphans();
    yield();
  }
  arm_meter();
}

void Scheduler::check_host() {
  if (cancelled_.load(std::memory_order_relaxed)) meter_.mark_trapped(TrapKind::Cancelled);
  if (wall_deadline_ != kNever && clock_.monotonic() >= wall_deadline_) meter_.mark_trapped(TrapKind::Timeout);
  if (!host_waiters_.empty() && host_news_.exchange(false, std::memory_order_acquire)) host_waiters_.wake_all();
}

void Scheduler::yield() {
  wake_due_timers();
  if (ready_.empty() && !current_->signalled) return;
  make_ready(*current_);
  suspend();
}

void Scheduler::call_on_host(FunctionRef<void()> call) {
  check_host();  // a hook's time costs no fuel, so a turn may be long
  host_call_ = &call;
  suspend();
}

bool Scheduler::wait(WaitQueue& queue, Nanoseconds deadline) {
  // No charge here: it could let another task run between the caller's test and the wait.
  owe(price::kSwitch);
  if (meter_.trap_kind() != TrapKind::None) throw Trapped{};
  struct Timer {
    Timers& timers;
    Timers::key_type key;
    ~Timer() {
      if (key.first != kNever) timers.erase(key);
    }
  } const timer{timers_, {deadline, ++timers_made_}};
  if (deadline != kNever) {
    if (now() >= deadline) return false;
    owe(price::kAllocation);
    timers_.emplace(timer.key, current_);
  }
  queue.waiting_.push_back(current_->queue_link_);
  suspend();
  return deadline == kNever || now() < deadline;
}

void Scheduler::sleep_until(Nanoseconds deadline) {
  WaitQueue nobody;
  while (wait(nobody, deadline)) {
  }
}

bool Scheduler::join(Task& task, Nanoseconds deadline) {
  while (!task.finished_ && wait(task.joiners_, deadline)) {
  }
  return task.finished_;
}

void Scheduler::wake_due_timers() {
  if (timers_.empty()) return;
  for (const Nanoseconds time = now(); !timers_.empty() && timers_.begin()->first.first <= time;) {
    make_ready(*timers_.begin()->second);
    timers_.erase(timers_.begin());
  }
}

// Every task waits. Gives the reason if only real time, or the host, can change that.
std::optional<RunState> Scheduler::advance_when_idle() {
  check_host();
  if (meter_.trap_kind() != TrapKind::None) wake_everyone();
  if (!ready_.empty()) return std::nullopt;
  bool awaited = !main_->finished_;
  for (const Task* task = live_.front(); task != nullptr && !awaited; task = task->live_link_.next()) {
    awaited = task->awaited_at_exit;
  }
  if (awaited && !host_waiters_.empty()) {
    wake_due_timers();
    if (ready_.empty()) return RunState::Waiting;
  } else if (timers_.empty() && !main_->finished_) {
    current_ = main_.get();
    meter_.mark_trapped(TrapKind::Deadlock);
    current_ = nullptr;
  } else if (timers_.empty() || !awaited) {
    orphan_deadline_ = INT64_MIN;
    end_orphans();
  } else {
    const Nanoseconds delay = sleep_needed();
    if (clock_.calendar != nullptr && delay > 0) return RunState::Sleeping;
    if (clock_.calendar == nullptr) timeline.idle_time = later(timeline.idle_time, delay);
    wake_due_timers();
  }
  return std::nullopt;
}

// After the script's end, its background jobs get one more second unless they all wait sooner.
void Scheduler::end_orphans() {
  if (orphan_deadline_ == kNever) orphan_deadline_ = later(now(), kSecond);
  if (now() < orphan_deadline_) return;
  const bool idle = current_ == nullptr;
  for (Task* task = live_.front(); task != nullptr; task = task->live_link_.next()) {
    if (task->awaited_at_exit && !idle) return;
  }
  if (!std::exchange(ending_orphans_, true)) orphans_ = static_cast<int>(live_count_);
  for (SignalTarget* process = processes_.front(); process != nullptr; process = process->link_.next()) {
    Task* task = process->task_;
    if (task == nullptr) continue;
    process->fatal_signal_ = kSigKill;
    task->signalled = task->innermost != nullptr;
    if (task != current_) make_ready(*task);
  }
}

void Scheduler::wake_everyone() {
  for (Task* task = live_.front(); task != nullptr; task = task->live_link_.next()) make_ready(*task);
}

void Scheduler::trapping(TrapKind /*kind*/) {
  trap_line_ = line();
  try {
    trap_stack_ = call_stack();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the trap is reported without it
  }
}

int Scheduler::line() const {
  const Task* task = current_ != nullptr ? current_ : main_.get();
  if (task == nullptr) return 0;
  return task->locator != nullptr ? task->locator->line() : task->start_line;
}

std::vector<Locator::Call> Scheduler::call_stack() const {  // lint: uncounted
  const Task* task = current_ != nullptr ? current_ : main_.get();
  if (task == nullptr || task->locator == nullptr) return {};
  return task->locator->call_stack();
}

int64_t Scheduler::fuel_billed() const {
  return final_fuel_ >= 0 ? final_fuel_ : std::min({meter_.fuel_used(), limits_.fuel, slice_end_});
}

Nanoseconds Scheduler::now() const {
  return clock_.calendar != nullptr ? clock_.calendar() : later(timeline.idle_time, cpu_time());
}

Nanoseconds Scheduler::sleep_needed() const {
  return timers_.empty() ? kNever : std::max<Nanoseconds>(0, timers_.begin()->first.first - now());
}

SignalTarget* Scheduler::find_process(int pid) const {
  for (SignalTarget* process = processes_.front(); process != nullptr; process = process->link_.next()) {
    owe(price::kStep);
    if (process->pid() == pid && process->task_ != nullptr) return process;
  }
  return nullptr;
}

bool Scheduler::signal_group(int group, int signal) {
  bool found = false;
  // The caller's own task goes last, since a signal to it does not return.
  for (const bool own : {false, true}) {
    for (SignalTarget* process = processes_.front(); process != nullptr; process = process->link_.next()) {
      owe(price::kStep);
      if (process->group != group || process->task_ == nullptr || (process->task_ == current_) != own) continue;
      found = true;
      process->deliver(signal);
    }
  }
  return found;
}

}  // namespace fuelsh
