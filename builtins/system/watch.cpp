#include "builtins/support/calendar.h"
#include "builtins/support/capture.h"
#include "builtins/support/utility.h"
#include "builtins/system/duration.h"

namespace fuelsh {
namespace {

struct WatchOptions {
  OptionValue interval;
  OptionValue steady_runs;
  bool no_title = false;
  bool exit_on_error = false;
  bool exit_on_change = false;
  bool exec = false;
  bool precise = false;
};

constexpr Option<WatchOptions> kWatchOptions[] = {
    {'n', "interval", &WatchOptions::interval, "SECONDS", "wait this long between runs, rather than 2"},
    {'p', "precise", &WatchOptions::precise, "count the interval from the start of a run"},
    {'t', "no-title", &WatchOptions::no_title, "leave out the heading"},
    {'e', "errexit", &WatchOptions::exit_on_error, "stop when the command fails"},
    {'g', "chgexit", &WatchOptions::exit_on_change, "stop when the output changes"},
    {'q', "equexit", &WatchOptions::steady_runs, "N", "stop when the output has stayed the same for N runs"},
    {'x', "exec", &WatchOptions::exec, "run the command itself, not through sh -c"},
    {'b', "beep", kNoEffect},
    {'c', "color", kNoEffect},
    {'w', "no-wrap", kNoEffect},
    {'d', "differences", kLacking, "[permanent]"},
};

// Each run is written as plain text after the last, with no screen to redraw (L-SYS-003).
Status run_watch(Process& process, const WatchOptions& options, Operands operands) {
  constexpr Status kCommandFailed = 8;
  const std::optional<Nanoseconds> asked = parse_duration(options.interval.value_or("2"));
  const std::optional<int64_t> steady_runs = options.steady_runs ? parse_integer(*options.steady_runs) : INT64_MAX;
  if (!asked || !steady_runs)
    return process.fail("failed to parse argument: '{}'",
                        (asked ? options.steady_runs : options.interval).value_or(""));
  if (operands.empty()) return usage_error(process, "missing command");
  const Nanoseconds interval = std::max(*asked, kSecond / 10);
  String line(operands[0]);
  for (const std::string_view word : operands.subspan(1)) line.append(" ").append(word);
  const std::string_view through_shell[] = {"/bin/sh", "-c", line};

  std::optional<Bytes> previous;
  for (int64_t unchanged = 0; !failed(process.out().error());) {
    const Nanoseconds start = process.now();
    if (!options.no_title) {
      process.out().print("Every {:.1f}s: {}  {}: {}\n\n", static_cast<double>(interval) / kSecond, line,
                          process.kernel().identity.host, format_time(process, "%c", Moment::at(start)));
    }
    Bytes output;
    const Status status = capture_command(process, options.exec ? operands : through_shell, output,
                                          [](Process& child) { child.descriptors.set(2, Ref(child.descriptors[1])); });
    process.out().write_through(output);
    if (status != 0 && options.exit_on_error) return kCommandFailed;
    const bool same = previous && previous->view() == output.view();
    unchanged = same ? unchanged + 1 : 0;
    if (same ? unchanged >= *steady_runs : previous && options.exit_on_change) return 0;
    previous = std::move(output);
    process.scheduler().sleep_until(later(options.precise ? start : process.now(), interval));
  }
  return 1;
}

}  // namespace

extern constexpr Utility kWatch = utility<run_watch, kWatchOptions>(
    "watch", "COMMAND", "run a command again and again", {.compatible = "procps-ng 4.0", .options_first = true});

}  // namespace fuelsh
