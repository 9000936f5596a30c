#include "builtins/jq/time_scanner.h"

#include <algorithm>

namespace fuelsh::jq {
namespace {

constexpr std::string_view kMonths[] = {"january", "february", "march",     "april",   "may",      "june",
                                        "july",    "august",   "september", "october", "november", "december"};
constexpr std::string_view kWeekdays[] = {"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"};
constexpr std::string_view kHalves[] = {"am", "pm"};

class TimeScanner {
 public:
  TimeScanner(Process& process, std::string_view& text) : process_(process), text_(text) {}

  bool scan(std::string_view format) {
    charge(static_cast<int64_t>(format.size()) * price::kItem);
    for (size_t i = 0; i < format.size(); ++i) {
      if (is_space(format[i])) {
        skip_while(is_space);
      } else if (format[i] != '%') {
        if (!accept(format[i])) return false;
      } else {
        i = format.find_first_not_of("_-^#0123456789EO", i + 1);
        if (i == kNowhere || !field(format[i])) return false;
      }
    }
    return true;
  }

  CivilTime finish() {
    if (twelve_hours_) time_.hour = time_.hour % 12 + 12 * half_;
    if (century_ >= 0) time_.year = century_ * 100 + time_.year % 100;
    const auto normalized = [&](CivilTime day) {
      day.second = 0;
      return to_civil(process_, from_civil(process_, day, Zone::Utc), Zone::Utc);
    };
    const CivilTime day = normalized(year_day_ > 0 && time_.day == 0 ? CivilTime{time_.year, 1, year_day_} : time_);
    if (year_day_ > 0) time_.month = day.month, time_.day = day.day;
    time_.weekday = weekday_ >= 0 ? static_cast<int>(weekday_ % 7) : day.weekday;
    time_.year_day = day.year < time_.year ? -1 : day.year_day;
    return time_;
  }

 private:
  bool accept(char c) { return text_.starts_with(c) && (text_.remove_prefix(1), true); }
  bool skip_while(bool (*test)(int)) {
    while (!text_.empty() && test(text_[0])) text_.remove_prefix(1);
    return true;
  }

  bool number(int64_t& value, int64_t least, int64_t most) {
    skip_while(is_space);
    if (text_.empty() || !is_digit(text_[0])) return false;
    value = 0;
    for (int64_t room = most; room > 0 && value * 10 <= most && !text_.empty() && is_digit(text_[0]); room /= 10) {
      value = value * 10 + (text_[0] - '0');
      text_.remove_prefix(1);
    }
    return value >= least && value <= most;
  }

  bool name(int64_t& value, std::span<const std::string_view> names, int64_t first) {
    for (value = first; const std::string_view whole : names) {
      for (const std::string_view spelling : {whole, whole.substr(0, 3)}) {
        if (!std::ranges::equal(text_.substr(0, spelling.size()), spelling, {}, to_lower)) continue;
        text_.remove_prefix(spelling.size());
        return true;
      }
      ++value;
    }
    return false;
  }

  bool zone_offset() {
    skip_while(is_space);
    if (accept('Z')) return true;
    int64_t part = 0;
    if (!(accept('+') || accept('-')) || !number(part, 0, 99)) return false;
    accept(':');
    return text_.empty() || !is_digit(text_[0]) || number(part, 0, 59);
  }

  bool field(char letter) {
    int64_t other = 0;
    switch (letter) {
      case '%': return accept('%');
      case 'n':
      case 't': return skip_while(is_space);
      case 'Y': return number(time_.year, 0, 9999);
      case 'C': return number(century_, 0, 99);
      case 'y': return number(other, 0, 99) && (time_.year = other + (other < 69 ? 2000 : 1900), true);
      case 'm': return number(time_.month, 1, 12);
      case 'b':
      case 'B':
      case 'h': return name(time_.month, kMonths, 1);
      case 'd':
      case 'e': return number(time_.day, 1, 31);
      case 'j': return number(year_day_, 1, 366);
      case 'a':
      case 'A': return name(weekday_, kWeekdays, 0);
      case 'u': return number(weekday_, 1, 7);
      case 'w': return number(weekday_, 0, 6);
      case 'H':
      case 'k': return number(time_.hour, 0, 23);
      case 'I':
      case 'l': return twelve_hours_ = number(time_.hour, 1, 12);
      case 'p': return name(half_, kHalves, 0);
      case 'M': return number(time_.minute, 0, 59);
      case 'S': return number(time_.second, 0, 61);
      case 's': return number(other, 0, INT64_MAX / 1000) && (time_ = to_civil(process_, other), true);
      case 'z': return zone_offset();
      case 'Z': return skip_while(is_space) && skip_while([](int c) { return !is_space(c); });
      case 'g':
      case 'V': return number(other, 0, 99);
      case 'G': return number(other, 0, 9999);
      case 'F': return scan("%Y-%m-%d");
      case 'D':
      case 'x': return scan("%m/%d/%y");
      case 'T':
      case 'X': return scan("%H:%M:%S");
      case 'R': return scan("%H:%M");
      case 'r': return scan("%I:%M:%S %p");
      case 'c': return scan("%a %b %e %T %Y");
      case 'U':
      case 'W': process_.lack("strptime with a week number"); return false;
      default: return false;
    }
  }

  Process& process_;
  std::string_view& text_;
  CivilTime time_{.year = 1900, .day = 0};
  int64_t century_ = -1;
  int64_t weekday_ = -1;
  int64_t year_day_ = 0;
  int64_t half_ = 0;
  bool twelve_hours_ = false;
};

}  // namespace

std::optional<CivilTime> scan_time(Process& process, std::string_view& text, std::string_view format) {
  charge(5 * price::kAllocation + static_cast<int64_t>(text.size()));
  TimeScanner scanner(process, text);
  return scanner.scan(format) ? std::optional(scanner.finish()) : std::nullopt;
}

}  // namespace fuelsh::jq
