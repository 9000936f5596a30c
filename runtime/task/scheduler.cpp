#include "runtime/task/scheduler.h"

#include <algorithm>
#include <new>
#include <stdexcept>

#include "runtime/base/override.h"
#include "runtime/task/profiler.h"
#include "runtime/task/signals.h"
#include "runtime/task/witness.h"

namespace fuelsh {
namespace {

// The part of its stack that a task is taken to touch.
constexpr size_t kTaskBytes = 16 << 10;
// What recursions have left on the stacks is not counted, so it is given back once it could be this part of the limit.
constexpr size_t kUncountedStackShare = 8;

}  // namespace

void WaitQueue::wake_waiting() {
  while (Task* task = waiting_.front()) {
    waiting_.pop_front();  // which is not the task's own link if it waits for several queues
    task->scheduler_->make_ready(*task);
  }
}

Scheduler::Scheduler(Meter& meter, HostClock clock, Nanoseconds epoch) : timeline{epoch}, meter_(meter), clock_(clock) {
  if (clock.calendar != nullptr) timeline.boot = clock.calendar();
}

void Scheduler::begin(Ref<Task> main, const RunLimits& limits) {
  limits_ = limits;
  slice_end_ = 0;
  quantum_end_ = quantum;
  final_fuel_ = -1;
  orphans_ = trap_line_ = 0;
  trap_file_.clear();
  trap_stack_.clear();
  ending_orphans_ = paused_ = parked_ = false;
  orphan_deadline_ = kNever;
  cancelled_.store(false, std::memory_order_relaxed);
  wall_deadline_ = limits.timeout == kNever ? kNever : later(clock_.monotonic(), limits.timeout);
  const size_t allowance = meter_.memory_allowance(limits.memory);
  began_within_memory_ = meter_.memory_held() <= allowance;
  wake_due_timers();
  main_ = std::move(main);
  if (SignalTarget* shell = processes_.front()) shell->begin_run();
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
  while (live_count_ > 0 && (!parked_ || meter_.trap_kind() != TrapKind::None)) {
    if (paused_) {
      paused_ = false;
      run_task(*current_);
    } else if (Task* task = ready_.front()) {
      task->queue_link_.unlink();
      if (!task->parked || meter_.trap_kind() != TrapKind::None) run_task(*task);
    } else if (const std::optional<RunState> stalled = advance_when_idle()) {
      return *stalled;
    }
    if (paused_) return pause_;
  }
  return settle();
}

// Every task has ended, or is parked. Their last instructions, and their unwinding, have not met a checkpoint yet.
RunState Scheduler::settle() {
  const bool cut_short = cancelled_.load(std::memory_order_relaxed) || meter_.trap_kind() == TrapKind::Cancelled ||
                         meter_.trap_kind() == TrapKind::Timeout;
  if (!cut_short && std::min(meter_.fuel_used(), limits_.fuel) > slice_end_) return RunState::Paused;
  if (meter_.fuel_used() > limits_.fuel) {
    if (refuels && meter_.trap_kind() == TrapKind::None) {
      check_host();
      if (meter_.trap_kind() == TrapKind::None) return RunState::OutOfFuel;
    }
    meter_.mark_trapped(TrapKind::Fuel);
  }
  if (meter_.trap_kind() != TrapKind::None && began_within_memory_) meter_.note_trap_within(limits_.memory);
  final_fuel_ = fuel_billed();
  timeline.earlier_fuel = std::min(timeline.earlier_fuel + std::min(meter_.fuel_used(), limits_.fuel), kMostTimedFuel);
  meter_.owe(-meter_.fuel_used());
  if (SignalTarget* shell = processes_.front()) {
    shell->task_ = nullptr;
    if (!keeps_jobs || meter_.trap_kind() != TrapKind::None) shell->pending = shell->children_ended = 0;
  }
  main_ = nullptr;
  return RunState::Done;
}

void Scheduler::run_task(Task& task) {
  current_ = &task;
  task.has_run_ = true;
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
  if (!task.abandoned) announce_end(task);
  // A session's shell is still there for its jobs, and handles their signals in its next turn.
  if (keeps_jobs && &task == main_.get()) processes_.front()->assign_to(task);
  --live_count_;
  current_ = nullptr;
  meter_.release(kTaskBytes);
  if (task.drop()) delete &task;
}

void Scheduler::announce_end(Task& task) {
  if (task.killed_by != 0) task.status_ = 128 + task.killed_by;
  task.announced_ = true;
  task.joiners_.wake_all();
  task_ended_.wake_all();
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

void Scheduler::hold(RunState state) {
  paused_ = true;
  pause_ = state;
  suspend();
  if (state == RunState::Paused) return;
  check_limits_of_host();  // it may be held again and again, with no turn's end to notice the timeout
  if (meter_.trap_kind() != TrapKind::None) throw Trapped{};
}

int64_t Scheduler::await_fuel(int64_t fuel) {
  while (refuels && meter_.fuel_used() + fuel > limits_.fuel) hold(RunState::OutOfFuel);
  const int64_t room = limits_.fuel - meter_.fuel_used();  // the limit may have been raised since the work began
  return fuel <= room ? room : -1;
}

void Scheduler::checkpoint() {
  // A large charge is paid in as many slices and refills as it takes, before its work is done.
  while (meter_.fuel_used() > std::min(slice_end_, limits_.fuel)) {
    if (slice_end_ >= limits_.fuel && !refuels) trap(TrapKind::Fuel);
    hold(slice_end_ < limits_.fuel ? RunState::Paused : RunState::OutOfFuel);
  }
  if (meter_.fuel_used() > quantum_end_) {
    check_host();
    if (meter_.trap_kind() != TrapKind::None) throw Trapped{};
    if (meter_.keeps_turn()) return arm_meter();  // the next charge comes here again
    const int64_t turn = meter_.fuel_used() + quantum - quantum_end_;
    quantum_end_ += turn;
    if (current_->innermost != nullptr) current_->innermost->count_turn(turn);
    if (witness != nullptr) hear_witness(false);
    if (main_->finished_ && keeps_jobs) park_if_due();
    else if (main_->finished_) end_orphans();
    yield();
  }
  arm_meter();
}

void Scheduler::check_limits_of_host() {
  if (cancelled_.load(std::memory_order_relaxed)) meter_.mark_trapped(TrapKind::Cancelled);
  if (wall_deadline_ != kNever && clock_.monotonic() >= wall_deadline_) meter_.mark_trapped(TrapKind::Timeout);
}

void Scheduler::check_host() {
  check_limits_of_host();
  if (!host_waiters_.empty() && witness == nullptr && host_news_.exchange(false, std::memory_order_acquire))
    host_waiters_.wake_all();
}

// A recorded run hears news only at places that a replay is sure to pass too.
void Scheduler::hear_witness(bool idle) {
  if (!host_waiters_.empty() && witness->admits_news(host_news_, idle)) host_waiters_.wake_all();
}

bool Scheduler::wait_for_host(Nanoseconds deadline) {
  if (witness != nullptr) witness->will_wait_for_host(deadline);
  const bool in_time = wait(host_waiters_, deadline);
  if (witness != nullptr) witness->has_waited_for_host();
  return in_time;
}

void Scheduler::yield() {
  wake_due_timers();
  if (ready_.empty() && !current_->signalled && !parked_) return;
  make_ready(*current_);
  suspend();
}

void Scheduler::call_on_host(FunctionRef<void()> call) {
  check_host();  // a hook's time costs no fuel, so a turn may be long
  host_call_ = &call;
  suspend();
}

void Scheduler::stall() {
  const Override stalled(stalled_, true);
  hold(RunState::Waiting);
}

bool Scheduler::wait(WaitQueue& queue, Nanoseconds deadline) {
  // No charge here: it could let another task run between the caller's test and the wait.
  owe(price::kSwitch);
  if (meter_.trap_kind() != TrapKind::None) throw Trapped{};
  if (current_->interrupted) return false;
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
  const Override sleeping(current_->sleeping, true);
  suspend();
  return !current_->interrupted && (deadline == kNever || now() < deadline);
}

bool Scheduler::wait_for_any(std::span<WaitQueue* const> queues, Nanoseconds deadline) {
  owe(price::kItem * std::ssize(queues));
  Vector<std::optional<Link<Task>>> links(queues.size());
  for (size_t index = 0; index < queues.size(); ++index)
    queues[index]->waiting_.push_back(links[index].emplace(current_));
  WaitQueue nobody;
  return wait(nobody, deadline);
}

void Scheduler::sleep_until(Nanoseconds deadline) {
  WaitQueue nobody;
  while (wait(nobody, deadline)) {
  }
}

bool Scheduler::join(Task& task, Nanoseconds deadline) {
  while (!task.announced_ && wait(task.joiners_, deadline)) {
  }
  return task.announced_;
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
  const Override idle(idle_, true);
  check_host();
  if (witness != nullptr) hear_witness(true);
  if (meter_.trap_kind() != TrapKind::None) wake_everyone();
  if (!ready_.empty()) return std::nullopt;
  if (keeps_jobs && main_->finished_ && run_holds_ == 0) {
    wake_due_timers();
    if (ready_.empty()) orphan_deadline_ = INT64_MIN;
    park_if_due();
    return std::nullopt;
  }
  bool awaited = !main_->finished_ || keeps_jobs;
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
    task->parked = false;
    if (task != current_) make_ready(*task);
  }
}

// Jobs get the same second before they are parked, but no more than half of the fuel that is left.
void Scheduler::park_if_due() {
  const int64_t left = refuels ? Meter::kUnlimited : limits_.fuel - meter_.fuel_used();
  if (left < 0) return meter_.mark_trapped(TrapKind::Fuel);
  const Nanoseconds spent = cpu_time();
  if (orphan_deadline_ == kNever)
    orphan_deadline_ = spent + std::min(left / 2, kSecond / kNanosecondsPerFuel) * kNanosecondsPerFuel;
  parked_ = run_holds_ == 0 && (spent >= orphan_deadline_ || left < 2 * quantum);
}

void Scheduler::end_parked_tasks() {
  if (live_count_ == 0) return;
  meter_.begin_run(this, SIZE_MAX);
  meter_.mark_trapped(TrapKind::Cancelled);
  while (Task* task = live_.front()) {
    task->queue_link_.unlink();
    run_task(*task);
  }
  meter_.end_run();
}

void Scheduler::wake_everyone() {
  for (Task* task = live_.front(); task != nullptr; task = task->live_link_.next()) make_ready(*task);
}

void Scheduler::trapping(TrapKind /*kind*/) {
  trap_line_ = line();
  try {
    trap_stack_ = call_stack();
    if (const Locator* place = locator()) trap_file_ = place->file();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the trap is reported without it
  }
}

int Scheduler::line() const {
  const Task* task = current_ != nullptr ? current_ : main_.get();
  if (task == nullptr) return 0;
  return task->locator != nullptr ? task->locator->line() : task->start_line;
}

const Locator* Scheduler::locator() const {
  const Task* task = current_ != nullptr ? current_ : main_.get();
  return task != nullptr ? task->locator : nullptr;
}

std::vector<Locator::Call> Scheduler::call_stack() const {  // lint: uncounted
  if (const Locator* place = locator()) return place->call_stack();
  return {};
}

void Scheduler::shrink_stacks() {
  for (Task* task = live_.front(); task != nullptr; task = task->live_link_.next()) {
    if (task->fiber_ && std::exchange(task->has_run_, false)) shrink_stack(task->fiber_->context);
  }
}

int64_t Scheduler::fuel_billed() const {
  return final_fuel_ >= 0 ? final_fuel_ : std::min({meter_.fuel_used(), limits_.fuel, slice_end_});
}

Nanoseconds Scheduler::now() const {
  if (clock_.calendar == nullptr) return later(timeline.idle_time, cpu_time());
  return witness == nullptr ? clock_.calendar() : witnessed_time();
}

Nanoseconds Scheduler::witnessed_time() const {
  if (!idle_) return witness->read_clock();
  return witness->glance_at_clock(timers_.empty() ? kNever : timers_.begin()->first.first);
}

Nanoseconds Scheduler::time_until_due(bool with_timeout) const {
  const auto until = [](Nanoseconds due, Nanoseconds (*clock)()) { return std::max<Nanoseconds>(0, due - clock()); };
  const Nanoseconds timeout =
      !with_timeout || wall_deadline_ == kNever ? kNever : until(wall_deadline_, clock_.monotonic);
  if (clock_.calendar == nullptr || timers_.empty() || paused_) return timeout;
  return std::min(timeout, until(timers_.begin()->first.first, clock_.calendar));
}

Nanoseconds Scheduler::sleep_needed() const {
  return timers_.empty() ? kNever : std::max<Nanoseconds>(0, timers_.begin()->first.first - now());
}

SignalTarget* Scheduler::find_process(int pid) const {
  for (SignalTarget* process = processes_.front(); process != nullptr; process = process->link_.next()) {
    owe(price::kStep);
    if (process->pid() == pid && process->is_present()) return process;
  }
  return nullptr;
}

void Scheduler::for_each_process(FunctionRef<void(SignalTarget&)> visit) const {
  for (SignalTarget* process = processes_.front(); process != nullptr; process = process->link_.next()) {
    owe(price::kStep);
    if (process->is_present()) visit(*process);
  }
}

}  // namespace fuelsh
