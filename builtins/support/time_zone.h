// What a value of TZ means: a zone of the tz database, or a POSIX rule such as CET-1CEST,M3.5.0,M10.5.0/3.
#pragma once

#include "builtins/support/calendar.h"

namespace fuelsh {

struct ZoneOffset {
  int seconds = 0;  // east of Greenwich
  bool daylight_saving = false;
  std::string_view abbreviation = "UTC";
};

class ZoneRules;

// A handle that lasts as long as the sandbox.
class TimeZone {
 public:
  TimeZone() = default;  // UTC
  // As in the C library, a value that means nothing is UTC under another name.
  static TimeZone named(Process& process, std::string_view value);
  static TimeZone of(Process& process, Zone zone);

  ZoneOffset offset_at(int64_t seconds) const;
  CivilTime to_civil(int64_t seconds) const;
  // A time that a change of offset skips is read with the offset from before the change.
  int64_t from_civil(const CivilTime& time) const;

 private:
  const ZoneRules* rules_ = nullptr;
};

}  // namespace fuelsh
