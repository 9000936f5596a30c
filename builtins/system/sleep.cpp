#include "builtins/support/utility.h"
#include "builtins/support/wording.h"
#include "builtins/system/duration.h"

namespace fuelsh {
namespace {

Status run_sleep(Process& process, Operands durations) {
  if (durations.empty()) return usage_error(process, "missing operand");
  Nanoseconds total = 0;
  for (const std::string_view text : durations) {
    const std::optional<Nanoseconds> duration = parse_duration(text);
    if (!duration) return usage_error(process, formatted("invalid time interval {}", in_locale_quotes(process, text)));
    total = later(total, *duration);
  }
  process.scheduler().sleep_until(later(process.now(), total));
  return 0;
}

}  // namespace

extern constexpr Utility kSleep = utility<run_sleep>("sleep", "NUMBER[s|m|h|d]...", "wait, by the sandbox's clock");

}  // namespace fuelsh
