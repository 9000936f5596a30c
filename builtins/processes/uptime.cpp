#include "builtins/processes/lists.h"
#include "builtins/support/calendar.h"
#include "runtime/process/process_table.h"

namespace fuelsh {
namespace {

struct UptimeOptions {
  bool pretty = false;
  bool since = false;
};

constexpr Option<UptimeOptions> kUptimeOptions[] = {
    {'p', "pretty", &UptimeOptions::pretty, "only how long, in words"},
    {'s', "since", &UptimeOptions::since, "only when it started"},
};

constexpr int64_t kMinutesPerDay = int64_t{24} * 60;

String length_in_words(int64_t minutes) {
  constexpr std::pair<std::string_view, int64_t> kUnits[] = {{"decade", 3650 * kMinutesPerDay},
                                                             {"year", 365 * kMinutesPerDay},
                                                             {"week", 7 * kMinutesPerDay},
                                                             {"day", kMinutesPerDay},
                                                             {"hour", 60},
                                                             {"minute", 1}};
  String text;
  for (const auto& [name, length] : kUnits) {
    const int64_t count = minutes / length;
    minutes %= length;
    if (count > 0 || (length == 1 && text.empty()))
      append_format(text, "{}{} {}{}", text.empty() ? "" : ", ", count, name, count == 1 ? "" : "s");
  }
  return text;
}

Status run_uptime(Process& process, const UptimeOptions& options, Operands operands) {
  if (!operands.empty()) return usage_error(process, "it takes no operands");
  Writer& out = process.out();
  const int64_t minutes = uptime_of(process.scheduler()) / kSecond / 60;
  if (options.since) {
    out.line(format_time(process, "%F %T", Moment::at(process.scheduler().timeline.boot)));
  } else if (options.pretty) {
    out.print("up {}\n", length_in_words(minutes));
  } else {
    out.print(" {} up ", format_time(process, "%T", Moment::at(process.now())));
    if (const int64_t days = minutes / kMinutesPerDay; days > 0) out.print("{} day{}, ", days, days == 1 ? "" : "s");
    if (const int64_t hours = minutes / 60 % 24; hours > 0) out.print("{:2}:{:02}", hours, minutes % 60);
    else out.print("{} min", minutes % 60);
    out.line(",  0 user,  load average: 0.00, 0.00, 0.00");
  }
  return 0;
}

}  // namespace

extern constexpr Utility kUptime =
    utility<run_uptime, kUptimeOptions>("uptime", "", "show how long ago the sandbox was made", {kProcps});

}  // namespace fuelsh
