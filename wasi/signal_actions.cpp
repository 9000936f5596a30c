#include "wasi/signal_actions.h"

#include <bit>

#include "wasi/program.h"

namespace fuelsh::wasi {
namespace {

constexpr uint64_t kNoDefer = 0x40000000, kResetHandler = 0x80000000;

}  // namespace

SignalActions::SignalActions(Process& process, const SignalActions& parent)
    : process_(process), actions_(parent.actions_) {}

SignalActions::~SignalActions() { process_.signals.caught = 0; }

SignalActions::Action SignalActions::action(int signal) const {
  if (const auto found = actions_.find(signal); found != actions_.end()) return found->second;
  return {.handler = (process_.signals.ignored & signal_bit(signal)) != 0 ? Action::kIgnore : Action::kDefault};
}

void SignalActions::set_action(int signal, const Action& action) {
  process_.signals.ignored &= ~signal_bit(signal);
  actions_.erase(signal);
  if (action.handler == Action::kIgnore) {
    process_.signals.ignored |= signal_bit(signal);
    pending &= ~signal_bit(signal);
  } else if (action.handler != Action::kDefault) {
    actions_[signal] = action;
  }
}

void SignalActions::publish(std::span<const Ref<GuestThread>> threads) {
  owe(std::ssize(threads) + std::ssize(actions_));
  uint64_t ours = ~uint64_t{0};
  for (const Ref<GuestThread>& thread : threads) {
    if (!thread->ended) ours &= thread->blocked_signals;
  }
  for (const auto& entry : actions_) ours |= signal_bit(entry.first);
  process_.signals.caught = ours & ~process_.signals.ignored;
}

void SignalActions::raise(int signal, uint64_t& to) const {
  if ((process_.signals.ignored & signal_bit(signal)) == 0) to |= signal_bit(signal);
}

void SignalActions::collect(Program& program) {
  // Children are counted here, whether or not the sandbox has job control.
  pending |= std::exchange(process_.signals.pending, 0) & ~signal_bit(kSigChild);
  if (std::exchange(deaths_seen_, program.family->deaths) != program.family->deaths &&
      (process_.signals.caught & signal_bit(kSigChild)) != 0)
    raise(kSigChild, pending);
  if (alarm.due == kNever || process_.now() < alarm.due) return;
  alarm.due = alarm.interval > 0 ? later(process_.now(), alarm.interval) : kNever;
  raise(kSigAlarm, pending);
}

void SignalActions::hand_one_to(GuestThread& thread, Program& program) {
  while (has_one_for(thread)) {
    const int signal = std::countr_zero((pending | thread.pending_signals) & ~thread.blocked_signals) + 1;
    ((thread.pending_signals & signal_bit(signal)) != 0 ? thread.pending_signals : pending) &= ~signal_bit(signal);
    const Action chosen = action(signal);
    if (chosen.handler <= Action::kIgnore) {
      process_.signals.deliver(signal);
      continue;
    }
    thread.state.signal = {static_cast<uint64_t>(signal), chosen.handler, chosen.flags, thread.blocked_signals};
    thread.blocked_signals |= chosen.mask | ((chosen.flags & kNoDefer) != 0 ? 0 : signal_bit(signal));
    if ((chosen.flags & kResetHandler) != 0) set_action(signal, {});
    return publish(program.threads);
  }
}

void SignalActions::wait(std::span<WaitQueue* const> queues, Nanoseconds deadline) {
  const SignalTarget::Interruptible interruptible(process_.signals);
  process_.scheduler().wait_for_any(queues, deadline);
}

}  // namespace fuelsh::wasi
