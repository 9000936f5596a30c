// A program's handlers, and the signals that wait for them. The Process's SignalTarget takes every default action.
#pragma once

#include <span>

#include "runtime/process/process.h"
#include "wasi/guest_thread.h"

namespace fuelsh::wasi {

class Program;

class SignalActions {
 public:
  // As rt_sigaction has it.
  struct Action {
    static constexpr uint64_t kDefault = 0, kIgnore = 1;
    uint64_t handler = kDefault;
    uint64_t flags = 0;
    uint64_t restorer = 0;
    uint64_t mask = 0;
  };
  struct Alarm {
    Nanoseconds due = kNever;
    Nanoseconds interval = 0;
  };

  explicit SignalActions(Process& process) : process_(process) {}
  SignalActions(Process& process, const SignalActions& parent);
  ~SignalActions();
  SignalActions(const SignalActions&) = delete;
  SignalActions& operator=(const SignalActions&) = delete;

  Action action(int signal) const;
  void set_action(int signal, const Action& action);
  // Tells the SignalTarget which signals to leave to us. To be called after any change of an action or a mask.
  void publish(std::span<const Ref<GuestThread>> threads);
  // Takes in what has come from other processes, from the alarm and from children.
  void collect(Program& program);
  bool has_one_for(const GuestThread& thread) const {
    return ((pending | thread.pending_signals) & (~thread.blocked_signals | thread.wait.signals)) != 0;
  }
  // Sets the thread to run the handler of one that is due, if there is any.
  void hand_one_to(GuestThread& thread, Program& program);
  // Adds it to `to`, unless nothing would come of it.
  void raise(int signal, uint64_t& to) const;
  // As Scheduler::wait_for_any, which a signal also ends.
  void wait(std::span<WaitQueue* const> queues, Nanoseconds deadline);

  uint64_t pending = 0;
  Alarm alarm;

 private:
  Process& process_;
  Map<int, Action> actions_;  // those that have a handler
  uint64_t deaths_seen_ = 0;
};

}  // namespace fuelsh::wasi
