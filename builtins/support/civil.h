// The proleptic Gregorian calendar, for any year whose seconds fit in 64 bits.
#pragma once

#include "builtins/support/calendar.h"

namespace fuelsh {

inline constexpr int64_t kSecondsPerDay = 86400;
inline constexpr std::string_view kMonthNames[] = {"January",   "February", "March",    "April",
                                                   "May",       "June",     "July",     "August",
                                                   "September", "October",  "November", "December"};
inline constexpr std::string_view kDayNames[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                                 "Thursday", "Friday", "Saturday"};

// The divisor is positive.
constexpr int64_t floor_divide(int64_t number, int64_t divisor) {
  return number / divisor - (number % divisor < 0 ? 1 : 0);
}
constexpr int64_t floor_modulo(int64_t number, int64_t divisor) { return (number % divisor + divisor) % divisor; }
constexpr bool is_leap_year(int64_t year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }
constexpr int weekday_of(int64_t days) { return static_cast<int>(floor_modulo(days + 4, 7)); }

// Days from 1970 to the start of a month, which may be out of range.
int64_t days_before(int64_t year, int64_t month);
// These know no zone.
CivilTime split_seconds(int64_t seconds);
int64_t join_seconds(const CivilTime& time);

}  // namespace fuelsh
