// A time as git records it, with the zone in which it was made.
#pragma once

#include "builtins/git/base/text.h"
#include "runtime/process/process.h"

namespace fuelsh::git {

struct When {
  int64_t seconds = 0;
  int zone = 0;  // as it is written: -0330 is -330
};

When local_time(Process& process, int64_t seconds);
inline When current_time(Process& process) { return local_time(process, process.now() / kSecond); }
// What GIT_AUTHOR_DATE may hold.
std::optional<When> parse_exact_date(Process& process, View text);
// The same, or what --since takes, such as "2.weeks.ago".
When parse_rough_date(Process& process, View text);
// `style` is the value of --date.
String show_date(Process& process, When when, View style);
String raw_date(When when);

}  // namespace fuelsh::git
