#include "builtins/support/civil.h"

#include <algorithm>

namespace fuelsh {
namespace {

constexpr int kDaysBeforeMonth[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
constexpr int64_t kDaysPer400Years = 146097;

int64_t leap_days_through(int64_t year) {
  return floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
}
int64_t days_before_year(int64_t year) {
  return (year - 1970) * 365 + leap_days_through(year - 1) - leap_days_through(1969);
}
int days_into_year(int64_t year, int64_t months) {
  return kDaysBeforeMonth[months] + (months > 1 && is_leap_year(year) ? 1 : 0);
}

}  // namespace

int64_t days_before(int64_t year, int64_t month) {
  year += floor_divide(month - 1, 12);
  return days_before_year(year) + days_into_year(year, floor_modulo(month - 1, 12));
}

CivilTime split_seconds(int64_t seconds) {
  const int64_t days = floor_divide(seconds, kSecondsPerDay);
  const int64_t clock = floor_modulo(seconds, kSecondsPerDay);
  CivilTime time{.hour = clock / 3600, .minute = clock / 60 % 60, .second = clock % 60, .weekday = weekday_of(days)};
  time.year = 1971 + floor_divide(days * 400, kDaysPer400Years);  // never too early
  while (days_before_year(time.year) > days) --time.year;
  time.year_day = static_cast<int>(days - days_before_year(time.year));
  time.month = time.year_day / 31 + 1;
  if (time.month < 12 && days_into_year(time.year, time.month) <= time.year_day) ++time.month;
  time.day = time.year_day - days_into_year(time.year, time.month - 1) + 1;
  return time;
}

int64_t join_seconds(const CivilTime& time) {
  // Wider than C's struct tm allows, and narrow enough that nothing overflows.
  const auto bounded = [](int64_t field, int bits) {
    return std::clamp(field, -(int64_t{1} << bits), int64_t{1} << bits);
  };
  const int64_t days = days_before(bounded(time.year, 35), bounded(time.month, 38)) + bounded(time.day, 43) - 1;
  return days * kSecondsPerDay + bounded(time.hour, 46) * 3600 + bounded(time.minute, 52) * 60 +
         bounded(time.second, 58);
}

}  // namespace fuelsh
