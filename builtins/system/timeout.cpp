#include "builtins/support/dropped_handler.h"
#include "builtins/support/wording.h"
#include "builtins/system/duration.h"
#include "builtins/system/wrapper.h"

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

class TimedCommand {
 public:
  TimedCommand(Process& process, Operands command, bool foreground)
      : scheduler_(process.scheduler()),
        foreground_(foreground),
        child_(start_command(
            process, command,
            [&](Process& child) {
              if (!foreground) child.signals.group = child.pid();
            },
            failed_to_run)) {}
  // A signal that ends timeout itself is passed on.
  ~TimedCommand() {
    if (!child_.task->finished() && current_meter->trap_kind() == TrapKind::None) signal_child(kSigTerm);
  }
  TimedCommand(const TimedCommand&) = delete;
  TimedCommand& operator=(const TimedCommand&) = delete;

  // A limit of zero is no limit.
  bool ends_within(Nanoseconds limit) {
    return scheduler_.join(*child_.task, limit == 0 ? kNever : later(scheduler_.now(), limit));
  }
  void signal_child(int signal) {
    if (!foreground_) scheduler_.signal_group(child_.pid, signal);
    else if (SignalTarget* target = scheduler_.find_process(child_.pid)) target->deliver(signal);
  }
  int pid() const { return child_.pid; }
  Status status() const { return child_.task->status(); }

 private:
  Scheduler& scheduler_;
  bool foreground_;
  Spawned child_;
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

  TimedCommand command(process, operands.subspan(1), options.foreground);
  if (command.ends_within(*limit)) return command.status();
  const auto send = [&](int number) {
    if (options.verbose)
      process.warn("sending signal {} to command {}", signal_name(number), in_locale_quotes(process, operands[1]));
    note_dropped_stop(process, number);
    note_dropped_handler(process, command.pid(), number);
    command.signal_child(number);
  };
  send(*signal);
  if (!command.ends_within(*grace)) {
    send(kSigKill);
    command.ends_within(0);
  }
  return options.preserve_status || command.status() == 128 + kSigKill ? command.status() : kTimedOut;
}

}  // namespace

extern constexpr Utility kTimeout = utility<run_timeout, kTimeoutOptions>(
    "timeout", "DURATION COMMAND [ARG]...", "run a command, and signal it if it takes too long", kWrapperTraits);

}  // namespace fuelsh
