#include "builtins/support/wording.h"
#include "builtins/system/duration.h"
#include "builtins/system/wrapper.h"
#include "runtime/base/caught.h"
#include "runtime/process/process_table.h"

namespace fuelsh {
namespace {

constexpr Status kTimedOut = 124;

struct TimeoutOptions {
  bool preserve_status = false;
  bool foreground = false;
  bool verbose = false;
  OptionValue kill_after;
  OptionValue signal;
};

constexpr Option<TimeoutOptions> kTimeoutOptions[] = {
    {0, "preserve-status", &TimeoutOptions::preserve_status, "give the command's own status even when time ran out"},
    {0, "foreground", &TimeoutOptions::foreground, "signal the command alone, and not its children"},
    {'k', "kill-after", &TimeoutOptions::kill_after, "DURATION",
     "send KILL if it still runs this long after the signal"},
    {'s', "signal", &TimeoutOptions::signal, "SIGNAL", "send this rather than TERM"},
    {'v', "verbose", &TimeoutOptions::verbose, "say on stderr when a signal is sent"},
};

// Unless it is in the foreground, timeout leads a process group, to which it passes on the signals that it gets.
class TimedCommand {
 public:
  TimedCommand(Process& process, const TimeoutOptions& options, Operands command, int signal)
      : process_(process), options_(options), name_(command[0]), signal_(signal) {
    SignalTarget& signals = process.signals;
    if (!options.foreground) signals.group = process.pid();
    signals.caught = signal_bit(kSigHup) | signal_bit(kSigInt) | signal_bit(kSigQuit) | signal_bit(kSigAlarm) |
                     signal_bit(kSigTerm) | (signal != 0 && signal != kSigChild ? signal_bit(signal) : 0);
    signals.ignored &= ~signals.caught;
    child_ = start_command(process, command, [](Process& /*child*/) {}, failed_to_run);
  }
  ~TimedCommand() { process_.signals.caught = process_.signals.pending = 0; }
  TimedCommand(const TimedCommand&) = delete;
  TimedCommand& operator=(const TimedCommand&) = delete;

  // A length of zero is no limit.
  Status await(Nanoseconds limit, Nanoseconds grace) {
    SignalTarget& signals = process_.signals;
    const auto after = [&](Nanoseconds delay) { return delay == 0 ? kNever : later(process_.now(), delay); };
    bool timed_out = false;
    for (Nanoseconds deadline = after(limit); !ends_by(deadline);) {
      const int arrived = signals.due() != 0 ? signals.first_due() : kSigAlarm;
      signals.pending &= ~signal_bit(arrived);
      if (arrived == kSigAlarm) deadline = kNever;
      timed_out = timed_out || arrived == kSigAlarm;
      send(arrived == kSigAlarm ? signal_ : arrived);
      if (grace == 0) continue;
      deadline = after(std::exchange(grace, 0));
      signal_ = kSigKill;
    }
    const Status status = child_.task->status();
    return !timed_out || options_.preserve_status || status == 128 + kSigKill ? status : kTimedOut;
  }

  // The shell around timeout has been killed, and takes it along.
  void abandon() { send_signal(process_, options_.foreground ? child_.pid : 0, kSigTerm); }

 private:
  bool ends_by(Nanoseconds deadline) {
    const SignalTarget::Interruptible scope(process_.signals);
    return process_.scheduler().join(*child_.task, deadline);
  }

  void send(int signal) {
    if (options_.verbose)
      process_.warn("sending signal {} to command {}", signal_name(signal), in_locale_quotes(process_, name_));
    // The command may have left the group.
    const SignalTarget* child = process_.scheduler().find_process(child_.pid);
    if (options_.foreground || (child != nullptr && child->group != process_.pid()))
      send_signal(process_, child_.pid, signal);
    if (options_.foreground || signal == 0) return;
    process_.signals.caught &= ~signal_bit(signal);
    process_.signals.ignored |= signal_bit(signal);
    send_signal(process_, 0, signal);
    if (signal != kSigContinue && process_.kernel().as_linux) send_signal(process_, 0, kSigContinue);
  }

  Process& process_;
  const TimeoutOptions& options_;
  std::string_view name_;
  int signal_;
  Spawned child_{};
};

Status run_timeout(Process& process, const TimeoutOptions& options, Operands operands) {
  const std::optional<int> signal = options.signal ? signal_number(*options.signal) : kSigTerm;
  if (!signal)
    return usage_error(process,
                       formatted("{}: invalid signal", in_locale_quotes(process, options.signal.value_or(""))));
  if (operands.size() < 2) return usage_error(process, "missing operand");
  const std::string_view grace_text = options.kill_after.value_or("0");
  const std::optional<Nanoseconds> limit = parse_duration(operands[0]);
  const std::optional<Nanoseconds> grace = parse_duration(grace_text);
  if (!limit || !grace)
    return usage_error(
        process, formatted("invalid time interval {}", in_locale_quotes(process, limit ? grace_text : operands[0])));

  TimedCommand command(process, options, operands.subspan(1), *signal);
  Status status = 0;
  if (!caught<Killed>([&] { status = command.await(*limit, *grace); })) return status;
  if (!process.signals.is_dying()) command.abandon();
  throw Killed{};
}

}  // namespace

extern constexpr Utility kTimeout = utility<run_timeout, kTimeoutOptions>(
    "timeout", "DURATION COMMAND [ARG]...", "run a command, and signal it if it takes too long", kWrapperTraits);

}  // namespace fuelsh
