// Handlers, masks, alarms and sending signals.
#include <bit>

#include "runtime/process/process_table.h"
#include "wasi/linux_calls.h"

namespace fuelsh::wasi {
namespace {

constexpr uint64_t kNeverBlocked = signal_bit(kSigKill) | signal_bit(kSigStop);

bool is_signal(int number) { return number > 0 && number < kSignalCount; }

// A program takes its own signals in turn, unless they cannot be put off.
void signal_self(Caller& caller, int signal, uint64_t& pending) {
  if ((signal_bit(signal) & kNeverBlocked) != 0) caller.process.signals.deliver(signal);
  else caller.program.signals.raise(signal, pending);
}

}  // namespace

Reply sys_sigaction(Caller& caller, int signal, Pointer<SignalActions::Action> action,
                    Pointer<SignalActions::Action> before) {
  if (!is_signal(signal) || (action && (signal_bit(signal) & kNeverBlocked) != 0)) return Errno::Invalid;
  SignalActions& signals = caller.program.signals;
  const SignalActions::Action old = signals.action(signal);
  if (action) {
    signals.set_action(signal, action.get());
    signals.publish(caller.program.threads);
  }
  before.set_if_given(old);
  return 0;
}

Reply sys_sigprocmask(Caller& caller, int how, Pointer<uint64_t> signals, Pointer<uint64_t> before) {
  constexpr int kBlock = 0, kUnblock = 1, kSetMask = 2;
  uint64_t& blocked = caller.thread.blocked_signals;
  const uint64_t old = blocked;
  if (signals) {
    if (how < kBlock || how > kSetMask) return Errno::Invalid;
    blocked = (how == kUnblock ? old & ~signals.get() : signals.get() | (how == kBlock ? old : 0)) & ~kNeverBlocked;
    caller.program.signals.collect(caller.program);
    caller.program.signals.publish(caller.program.threads);
  }
  before.set_if_given(old);
  return 0;
}

Reply sys_sigpending(Caller& caller, Pointer<uint64_t> signals) {
  signals.set(caller.program.signals.pending | caller.thread.pending_signals);
  return 0;
}

Reply sys_sigtimedwait(Caller& caller, Pointer<uint64_t> signals, Pointer<SignalInfo> info,
                       Pointer<Timespec> patience) {
  GuestThread& thread = caller.thread;
  thread.wait.signals = signals.get();
  for (uint64_t* pending : {&thread.pending_signals, &caller.program.signals.pending}) {
    if ((*pending & thread.wait.signals) == 0) continue;
    const int signal = std::countr_zero(*pending & thread.wait.signals) + 1;
    *pending &= ~signal_bit(signal);
    info.set_if_given({.signal = signal, .user = caller.process.files.who.user});
    return signal;
  }
  if (patience && !patience.get().valid()) return Errno::Invalid;
  return caller.times_out(patience ? patience.get().total() : kNever) ? Fail::Again : caller.block();
}

Reply sys_getitimer(Caller& caller, int which, Pointer<IntervalTimer> timer) {
  if (which == 1 || which == 2) return caller.lack("timers of processor time", Errno::Invalid);
  if (which != 0) return Errno::Invalid;
  const SignalActions::Alarm& alarm = caller.program.signals.alarm;
  const Nanoseconds left = alarm.due == kNever ? 0 : std::max<Nanoseconds>(alarm.due - caller.process.now(), 1000);
  timer.set_if_given({Timeval::of(alarm.interval), Timeval::of(left)});
  return 0;
}

Reply sys_setitimer(Caller& caller, int which, Pointer<IntervalTimer> timer, Pointer<IntervalTimer> before) {
  const IntervalTimer wanted = timer.get();
  if (!wanted.left.valid() || !wanted.interval.valid() || wanted.left.seconds < 0 || wanted.interval.seconds < 0)
    return Errno::Invalid;
  if (const Reply reply = sys_getitimer(caller, which, before); !reply.ok()) return reply;
  const Nanoseconds delay = wanted.left.total();
  caller.program.signals.alarm = {delay == 0 ? kNever : later(caller.process.now(), delay), wanted.interval.total()};
  return 0;
}

Reply sys_kill(Caller& caller, int pid, int signal) {
  if (signal != 0 && !is_signal(signal)) return Errno::Invalid;
  if (pid == caller.process.pid()) {
    if (signal != 0) signal_self(caller, signal, caller.program.signals.pending);
    return 0;
  }
  if (const Errno error = send_signal(caller.process, pid, signal); error != Errno::NoProcess) return error;
  // A child that has ended is there until it is waited for.
  owe(std::ssize(caller.program.children));
  for (const Ref<ChildTask>& child : caller.program.children) {
    if (child->pid == pid) return 0;
  }
  return Errno::NoProcess;
}

Reply sys_tkill(Caller& caller, int id, int signal) {
  if (signal != 0 && !is_signal(signal)) return Errno::Invalid;
  owe(std::ssize(caller.program.threads));
  for (const Ref<GuestThread>& thread : caller.program.threads) {
    if (thread->id != id) continue;
    if (signal != 0) signal_self(caller, signal, thread->pending_signals);
    return 0;
  }
  return Errno::NoProcess;
}

}  // namespace fuelsh::wasi
