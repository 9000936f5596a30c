// Signals between the sandbox's processes. One that is caught or ignored is dropped (L-SIG-001).
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/base/memory.h"
#include "runtime/task/scheduler.h"

namespace fuelsh {

inline constexpr int kSignalCount = 65;
inline constexpr int kSigHup = 1, kSigInt = 2, kSigQuit = 3, kSigKill = 9, kSigPipe = 13, kSigAlarm = 14, kSigTerm = 15;

// Without "SIG"; empty when no signal has this number.
String signal_name(int signal);
// From a number or a name, in any case, with or without "SIG".
std::optional<int> signal_number(std::string_view text);
constexpr uint64_t signal_bit(int signal) { return uint64_t{1} << (signal - 1); }

// Unwinds a task up to the process that a signal ended.
struct Killed {};

// The part of a process that signals reach. Subshells and utilities run nested on their parent's task.
class SignalTarget {
 public:
  SignalTarget(Scheduler& scheduler, int pid, const SignalTarget* parent);

  int pid() const { return pid_; }
  // For a shell that goes on from a fork or a snapshot.
  void renumber(int pid) { pid_ = pid; }
  int group = 0;
  uint64_t ignored = 0;  // inherited by children
  uint64_t caught = 0;

  // Ends the process unless it drops the signal. Throws Killed if that ends the caller.
  void deliver(int signal);
  // Makes this the process of a task that has yet to start.
  void assign_to(Task& task) { task_ = &task; }

  // Runs `body` as this process. The status is 128 + N if signal N ended it. Out of line, as caught.h explains.
  template <class F>
  [[gnu::noinline]] int run(F&& body) {
    const Running running(*this);
    try {
      if (fatal_signal_ == 0) return body();
    } catch (const Killed&) {
      if (!ends_here()) throw;
    }
    return take_fatal_status();
  }
  // Puts off a signal that is ending this process, for its last words. False if it cannot wait.
  bool hold_signal();
  [[noreturn]] void release_signal();
  // The signal that ended the last `run`, or 0.
  int killed_by() const { return killed_by_; }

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

  bool ends_here() const;
  int take_fatal_status();

  Scheduler& scheduler_;
  Link<SignalTarget> link_{this};
  Task* task_ = nullptr;
  SignalTarget* outer_ = nullptr;
  int pid_;
  int fatal_signal_ = 0;
  int killed_by_ = 0;
};

}  // namespace fuelsh
