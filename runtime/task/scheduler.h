// Runs one sandbox's tasks in an order that depends only on fuel, and pauses them for the host.
#pragma once

#include <algorithm>
#include <atomic>
#include <span>

#include "runtime/base/function_ref.h"
#include "runtime/base/map.h"
#include "runtime/task/task.h"

namespace fuelsh {

struct RunLimits {
  int64_t fuel = Meter::kUnlimited;
  size_t memory = Meter::kUnlimited;
  Nanoseconds timeout = kNever;
  int64_t depth = Meter::kUnlimited;
  int64_t tasks = Meter::kUnlimited;
};

enum class RunState : uint8_t { Done, Paused, Sleeping, Waiting, OutOfFuel, Stopped };

class Profiler;
class Witness;

// What the virtual clock reads between runs.
struct Timeline {
  Nanoseconds idle_time = 0;  // the epoch, plus every jump to a timer
  int64_t earlier_fuel = 0;
  Nanoseconds boot = idle_time;  // when the sandbox was made
};

class Scheduler final : Supervisor {
 public:
  Scheduler(Meter& meter, HostClock clock, Nanoseconds epoch);

  // The host's side.
  void begin(Ref<Task> main, const RunLimits& limits);
  RunState step(int64_t fuel);
  void add_fuel(int64_t fuel) { limits_.fuel = std::min(limits_.fuel + fuel, Meter::kUnlimited); }
  void cancel() { cancelled_.store(true, std::memory_order_relaxed); }  // from any thread
  // From any thread: something that a task waits for in `wait_for_host` may have come.
  void host_has_news() { host_news_.store(true, std::memory_order_release); }
  const RunLimits& limits() const { return limits_; }
  // What the run has been billed, which never exceeds its limit or the slices granted.
  int64_t fuel_billed() const;
  // How long until a timer is due.
  Nanoseconds sleep_needed() const;
  // How long until the run has something to do without news from the host: a timer of the real clock, or its timeout.
  Nanoseconds time_until_due(bool with_timeout) const;
  void postpone_timeout(Nanoseconds delay) { wall_deadline_ = later(wall_deadline_, delay); }
  // Gives the host back the pages of the tasks' stacks that are not in use just now.
  void shrink_stacks();
  // The task that runs or was paused, if any.
  const Task* running() const { return current_; }
  // Of that task, or else of the main one. It may be null.
  const Locator* locator() const;
  int orphans() const { return orphans_; }
  // Between runs: how many tasks `keeps_jobs` has left, and a way to end them.
  int parked_tasks() const { return static_cast<int>(live_count_); }
  void end_parked_tasks();
  bool stalled() const { return stalled_; }
  int line() const;
  std::vector<Locator::Call> call_stack() const;  // lint: uncounted
  int trap_line() const { return trap_line_; }
  const std::string& trap_file() const { return trap_file_; }                   // lint: uncounted
  const std::vector<Locator::Call>& trap_stack() const { return trap_stack_; }  // lint: uncounted

  // The tasks' side.
  Task& current() const { return *current_; }
  void start(const Ref<Task>& task);
  // False if the deadline came first.
  bool join(Task& task, Nanoseconds deadline = kNever);
  // Waits until the queue is woken, which proves nothing: check the condition again. False once the deadline is past.
  bool wait(WaitQueue& queue, Nanoseconds deadline = kNever);
  bool wait_for_any(std::span<WaitQueue* const> queues, Nanoseconds deadline);
  void sleep_until(Nanoseconds deadline);
  // Lets every other ready task run first.
  void yield();
  // Woken whenever any task ends.
  WaitQueue& task_ended() { return task_ended_; }
  // Runs `call` on the host's own stack, where it may use libraries that know nothing of fibers.
  // What it charges is owed.
  void call_on_host(FunctionRef<void()> call);
  // As `wait`, for the host's news. The virtual clock does not jump meanwhile.
  bool wait_for_host(Nanoseconds deadline = kNever);
  // Ends the step with this state. The whole run stands still, and the next step goes on from here, so it changes
  // neither the bill nor the order of tasks.
  void hold(RunState state);
  // Leaves the whole run Waiting until its next step. No other task runs meanwhile, and it costs nothing.
  void stall();

  Nanoseconds now() const;
  // Time spent computing, as `time` reports it.
  Nanoseconds cpu_time() const {
    return std::min(timeline.earlier_fuel + meter_.fuel_used(), kMostTimedFuel) * kNanosecondsPerFuel;
  }

  SignalTarget* find_process(int pid) const;
  // Those that others can see, oldest first. `visit` must not let another task run.
  void for_each_process(FunctionRef<void(SignalTarget&)> visit) const;
  // Null outside a task.
  SignalTarget* running_process() const { return current_ != nullptr ? current_->innermost : nullptr; }
  // Tells those who wait for it that a task has ended.
  void announce_end(Task& task);

  Timeline timeline;
  // The tasks that outlive the main one are parked, to go on in the next run, rather than ended.
  bool keeps_jobs = false;
  // Each is set for the rest of a run by the first thing that needs it.
  bool heeds_exits = false;   // the end of a process may matter to its parent's signals
  bool limits_files = false;  // a process may have a limit on the size of files
  // How long a task runs before others get a turn: one millisecond of the virtual clock. Only stress tests change it.
  int64_t quantum = 10'000;
  Profiler* profiler = nullptr;  // while a run is being profiled
  Witness* witness = nullptr;    // while a run is being recorded
  bool refuels = false;          // reaching the limit of fuel holds the run, rather than ending it

 private:
  friend class RunHold;
  friend class SignalTarget;
  friend class WaitQueue;
  using Timers = Map<std::pair<Nanoseconds, uint64_t>, Task*>;

  void checkpoint() override;
  void trapping(TrapKind kind) override;
  int64_t await_fuel(int64_t fuel) override;
  static Context& task_main(void* task);
  void admit(const Ref<Task>& task);
  void make_ready(Task& task) { ready_.push_back(task.queue_link_); }
  void suspend();
  void run_task(Task& task);
  RunState settle();
  void retire(Task& task);
  void arm_meter();
  void wake_due_timers();
  void check_limits_of_host();
  void check_host();
  void hear_witness(bool idle);
  Nanoseconds witnessed_time() const;
  std::optional<RunState> advance_when_idle();
  void end_orphans();
  void park_if_due();
  void wake_everyone();

  Meter& meter_;
  HostClock clock_;
  RunLimits limits_;
  Context host_;
  Task* current_ = nullptr;
  Ref<Task> main_;
  List<Task> ready_;
  List<Task> live_;
  List<SignalTarget> processes_;
  WaitQueue task_ended_;
  WaitQueue host_waiters_;
  Timers timers_;
  uint64_t timers_made_ = 0;
  int64_t live_count_ = 0;
  int64_t slice_end_ = 0;
  int64_t quantum_end_ = 0;
  int64_t final_fuel_ = -1;
  Nanoseconds wall_deadline_ = kNever;
  Nanoseconds orphan_deadline_ = kNever;
  const FunctionRef<void()>* host_call_ = nullptr;
  bool paused_ = false;
  bool stalled_ = false;
  bool parked_ = false;
  int run_holds_ = 0;
  RunState pause_ = RunState::Paused;
  bool idle_ = false;  // in advance_when_idle
  bool began_within_memory_ = false;
  bool ending_orphans_ = false;
  int orphans_ = 0;
  int trap_line_ = 0;
  std::string trap_file_;                  // lint: uncounted
  std::vector<Locator::Call> trap_stack_;  // lint: uncounted
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> host_news_ = false;
};

// Keeps a task from being parked while it deals with the host, since that involves the run in progress.
class RunHold {
 public:
  explicit RunHold(Scheduler& scheduler) : scheduler_(scheduler) { ++scheduler.run_holds_; }
  ~RunHold() { --scheduler_.run_holds_; }
  RunHold(const RunHold&) = delete;
  RunHold& operator=(const RunHold&) = delete;

 private:
  Scheduler& scheduler_;
};

// Counts one level of calls, substitutions or shells against the depth limit, and its native frames as memory.
class DepthGuard {
 public:
  explicit DepthGuard(Scheduler& scheduler) : task_(scheduler.current()) {
    if (task_.depth >= scheduler.limits().depth) [[unlikely]]
      trap(TrapKind::Depth);
    ++task_.depth;
  }
  ~DepthGuard() { --task_.depth; }
  DepthGuard(const DepthGuard&) = delete;
  DepthGuard& operator=(const DepthGuard&) = delete;

 private:
  static constexpr size_t kFrameBytes = 1536;
  Task& task_;
  MemoryHold frames_{kFrameBytes};
};

}  // namespace fuelsh
