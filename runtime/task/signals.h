// Signals between the sandbox's processes.
//
// A process that waits for one child, as a shell does for `( )`, `$( )` or a utility, runs it nested on its own task.
// So a task holds a chain of processes, of which only the innermost is running. A signal never runs code where it is
// sent:
//
//     caught     it is added to `pending`, and the process looks there when it can. Without --linux, a shell's is
//                dropped (L-SIG-001)
//     stopping   the task is left out of the turns whenever that process is its innermost
//     fatal      the task unwinds up to that process when it next runs. With --linux, a process that is running a child
//                leaves it an orphan: it is gone for everyone else at once, and unwinds when the child ends
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/base/memory.h"
#include "runtime/task/scheduler.h"

namespace fuelsh {

class Process;

inline constexpr int kSignalCount = 65;
inline constexpr int kSigHup = 1, kSigInt = 2, kSigQuit = 3, kSigKill = 9, kSigPipe = 13, kSigAlarm = 14, kSigTerm = 15,
                     kSigChild = 17, kSigContinue = 18, kSigStop = 19, kSigCpuLimit = 24, kSigFileLimit = 25;

// Without "SIG"; empty when no signal has this number.
String signal_name(int signal);
// From a number or a name, in any case, with or without "SIG".
std::optional<int> signal_number(std::string_view text);
// The C library's wording, such as "Terminated".
String signal_description(int signal);
constexpr uint64_t signal_bit(int signal) { return uint64_t{1} << (signal - 1); }

// Unwinds a task up to the process that a signal ended.
struct Killed {};

// What signals, and the table of processes, need from a shell.
class SignalListener {
 public:
  // One that it catches is now pending. Nothing here may wait or throw.
  virtual void signal_arrived() = 0;
  // bash itself ignores QUIT, and outlives an INT that its child outlives.
  virtual bool is_bash_itself() const = 0;
  virtual bool has_job_control() const = 0;
  // The shell has been killed while a child runs on `task`. It closes its files. True if a new task runs its EXIT trap,
  // and will then announce the end of `task`.
  virtual bool bequeath(Task& task, int signal) = 0;
  // What RunningProgram::describe gave for the program that this shell is, or is a subshell of.
  virtual String describe_program() const = 0;

 protected:
  ~SignalListener() = default;
};

// The part of a process that signals reach.
class SignalTarget {
 public:
  // Whether the process's children are being sent the same signal.
  enum class Reach : uint8_t { Alone, Group };

  SignalTarget(Process& owner, Scheduler& scheduler, int pid, const SignalTarget* parent);

  int pid() const { return pid_; }
  // For a shell that goes on from a fork or a snapshot, or in the place of another.
  void renumber(int pid);
  // Whether others can see it and signal it.
  bool is_present() const { return task_ != nullptr && late_signal_ == 0 && !hidden; }
  bool shares_task_with(const SignalTarget& other) const { return task_ == other.task_; }
  // As ps shows it: R, S or T.
  char state() const;
  // What it catches and has yet to handle.
  uint64_t due() const { return pending & caught; }
  int first_due() const { return std::countr_zero(due()) + 1; }

  Process& process;
  SignalListener* listener = nullptr;
  int group;
  int session;
  uint64_t ignored = 0;  // inherited by children
  uint64_t caught = 0;
  uint64_t pending = 0;
  Nanoseconds started = 0;
  int64_t fuel_used = 0;        // by whole turns, as a kernel counts ticks
  int children_ended = 0;       // since the handler of CHLD last ran
  int last_heeded = INT32_MAX;  // the children that this handler starts have later pids, and do not set it off again
  bool hidden = false;          // it only stands for the stages of a job

  // Throws Killed if that ends the caller. No other task runs meanwhile, unless it stops the caller.
  void deliver(int signal, Reach reach = Reach::Alone);
  // Makes this the process of a task that has yet to start.
  void assign_to(Task& task) { task_ = &task; }

  // Runs `body` as this process. The status is 128 + N if signal N ended it.
  template <class F>
  int run(F&& body) {
    const int status = run_until_killed(body);
    if (scheduler_.heeds_exits) [[unlikely]]
      return_to_parent();
    return status;
  }
  // Puts off a signal that is ending this process, for its last words. False if it cannot wait.
  bool hold_signal();
  [[noreturn]] void release_signal();
  // While Killed is thrown: whether it is for this process, and not only for one around it.
  bool is_dying() const { return fatal_signal_ != 0; }
  // The signal that ended the last `run`, or 0.
  int killed_by() const { return killed_by_; }

  // While this lives, a wait of the running process ends as if its deadline had passed once a signal is due.
  class Interruptible {
   public:
    explicit Interruptible(SignalTarget& target) : task_(*target.task_) {
      task_.interruptible = true;
      task_.interrupted = target.due() != 0;
    }
    ~Interruptible() { task_.interruptible = task_.interrupted = false; }
    Interruptible(const Interruptible&) = delete;
    Interruptible& operator=(const Interruptible&) = delete;

   private:
    Task& task_;
  };

 private:
  friend class Scheduler;

  class Running {
   public:
    explicit Running(SignalTarget& target) : target_(target) {
      target.task_ = &target.scheduler_.current();
      target.outer_ = std::exchange(target.task_->innermost, &target);
      target.killed_by_ = 0;
    }
    ~Running() { std::exchange(target_.task_, nullptr)->innermost = target_.outer_; }
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;

   private:
    SignalTarget& target_;
  };

  // Out of line, as caught.h explains.
  template <class F>
  [[gnu::noinline]] int run_until_killed(F& body) {
    const Running running(*this);
    try {
      if (fatal_signal_ == 0) return body();
    } catch (const Killed&) {
      if (!ends_here()) throw;
    }
    return take_fatal_status();
  }

  bool runs_child() const { return task_->innermost != nullptr && task_->innermost != this; }
  void begin_run();
  void count_turn(int64_t fuel);
  void note(std::string_view what);
  void make_pending(int signal);
  void stop(int signal);
  void stay_stopped();
  void resume();
  bool leaves_orphan(int signal, Reach reach);
  void end(int signal);
  bool ends_here() const;
  int take_fatal_status();
  void tell_parent();
  void return_to_parent();

  Scheduler& scheduler_;
  Link<SignalTarget> link_{this};
  Task* task_ = nullptr;
  SignalTarget* outer_ = nullptr;
  int pid_;
  uint8_t fatal_signal_ = 0;
  uint8_t late_signal_ = 0;  // it has ended the process, which unwinds when its child ends
  uint8_t killed_by_ = 0;
  bool stopped_ = false;
  bool shares_interrupt_ = false;  // it has had an INT, and dies of it if its child does
};

}  // namespace fuelsh
