// Dates and time zones, for date, printf, awk, jq, ls and the rest. The zone is the process's TZ.
#pragma once

#include <optional>

#include "runtime/process/process.h"

namespace fuelsh {

struct Moment {
  int64_t seconds = 0;  // since 1970
  int32_t nanoseconds = 0;

  static Moment at(Nanoseconds time) {
    const int64_t whole = time / kSecond - (time % kSecond < 0 ? 1 : 0);
    return {whole, static_cast<int32_t>(time - whole * kSecond)};
  }
};

struct CivilTime {
  int64_t year = 1970;
  int64_t month = 1;  // from 1
  int64_t day = 1;
  int64_t hour = 0;
  int64_t minute = 0;
  int64_t second = 0;
  // These are ignored by from_civil.
  int weekday = 0;   // 0 is Sunday
  int year_day = 0;  // from 0
  int utc_offset = 0;
  bool daylight_saving = false;
};

enum class Zone : bool { Local, Utc };

CivilTime to_civil(Process& process, int64_t seconds, Zone zone = Zone::Local);
// Fields out of range carry over, as with mktime.
int64_t from_civil(Process& process, const CivilTime& time, Zone zone = Zone::Local);
// strftime, with GNU date's flags, widths, %N and %:z.
String format_time(Process& process, std::string_view format, Moment time, Zone zone = Zone::Local);
// What `date -d` takes.
std::optional<Moment> parse_date(Process& process, std::string_view text, Moment now, Zone zone = Zone::Local);

}  // namespace fuelsh
