// Runs one sandbox's tasks in an order that depends only on fuel, and pauses them for the host.
#pragma once

#include <atomic>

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

enum class RunState : uint8_t { Done, Paused, Sleeping, Waiting };

class Profiler;

// What the virtual clock reads between runs.
struct Timeline {
  Nanoseconds idle_time = 0;  // the epoch, plus every jump to a timer
  int64_t earlier_fuel = 0;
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
  int orphans() const { return orphans_; }
  int line() const;
  std::vector<Locator::Call> call_stack() const;  // lint: uncounted
  int trap_line() const { return trap_line_; }
  const std::vector<Locator::Call>& trap_stack() const { return trap_stack_; }  // lint: uncounted

  // The tasks' side.
  Task& current() const { return *current_; }
  void start(const Ref<Task>& task);
  // False if the deadline came first.
  bool join(Task& task, Nanoseconds deadline = kNever);
  // Waits until the queue is woken, which proves nothing: check the condition again. False once the deadline is past.
  bool wait(WaitQueue& queue, Nanoseconds deadline = kNever);
  void sleep_until(Nanoseconds deadline);
  // Lets every other ready task run first.
  void yield();
  // Woken whenever any task ends.
  WaitQueue& task_ended() { return task_ended_; }
  // Runs `call` on the host's own stack, where it may use libraries that know nothing of fibers.
  // What it charges is owed.
  void call_on_host(FunctionRef<void()> call);
  // As `wait`, for the host's news. The virtual clock does not jump meanwhile.
  bool wait_for_host(Nanoseconds deadline = kNever) { return wait(host_waiters_, deadline); }

  Nanoseconds now() const;
  // Time spent computing, as `time` reports it.
  Nanoseconds cpu_time() const { return (timeline.earlier_fuel + meter_.fuel_used()) * kNanosecondsPerFuel; }

  SignalTarget* find_process(int pid) const;
  // False if the group has no process.
  bool signal_group(int group, int signal);

  Timeline timeline;
  // How long a task runs before others get a turn: one millisecond of the virtual clock. Only stress tests change it.
  int64_t quantum = 10'000;
  Profiler* profiler = nullptr;  // while a run is being profiled

 private:
  friend class SignalTarget;
  friend class WaitQueue;
  using Timers = Map<std::pair<Nanoseconds, uint64_t>, Task*>;

  void checkpoint() override;
  void trapping(TrapKind kind) override;
  static Context& task_main(void* task);
  void admit(const Ref<Task>& task);
  void make_ready(Task& task) { ready_.push_back(task.queue_link_); }
  void suspend();
  void run_task(Task& task);
  RunState settle();
  void retire(Task& task);
  void arm_meter();
  void wake_due_timers();
  void check_host();
  std::optional<RunState> advance_when_idle();
  void end_orphans();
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
  bool began_within_memory_ = false;
  bool ending_orphans_ = false;
  int orphans_ = 0;
  int trap_line_ = 0;
  std::vector<Locator::Call> trap_stack_;  // lint: uncounted
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> host_news_ = false;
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
