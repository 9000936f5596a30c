// strftime as GNU date has it, in the C locale.
#include <algorithm>

#include "builtins/support/civil.h"
#include "builtins/support/time_zone.h"

namespace fuelsh {
namespace {

// %[flags][width][E|O][colons]letter
struct Conversion {
  char padding = 0;  // one of _ - 0 +
  bool upper = false;
  bool other_case = false;
  int width = -1;
  int colons = 0;
  char letter = 0;
};

Conversion take_conversion(std::string_view& format) {
  Conversion conversion;
  size_t at = 1;
  const auto next = [&] { return at < format.size() ? format[at] : '\0'; };
  for (; contains("_-0+^#", next()); ++at) {
    if (next() == '^') conversion.upper = true;
    else if (next() == '#') conversion.other_case = true;
    else conversion.padding = next();
  }
  for (; is_digit(next()); ++at) {
    conversion.width =
        static_cast<int>(std::min<int64_t>(std::max(conversion.width, 0) * int64_t{10} + next() - '0', INT32_MAX));
  }
  if (next() == 'E' || next() == 'O') ++at;
  for (; next() == ':'; ++at) ++conversion.colons;
  conversion.letter = next();
  format.remove_prefix(std::min(at + 1, format.size()));
  return conversion;
}

class TimeFormatter {
 public:
  TimeFormatter(TimeZone zone, Moment moment) : zone_(zone), moment_(moment), time_(zone.to_civil(moment.seconds)) {}

  String format(std::string_view format) const {
    charge_bytes(format.size(), price::kByteLoop);
    String out;
    while (!format.empty()) {
      for (; !format.empty() && format[0] != '%'; format.remove_prefix(1)) out += format[0];
      if (format.empty()) break;
      const std::string_view start = format;
      const Conversion conversion = take_conversion(format);
      charge(2 * price::kItem + std::max(conversion.width, 0) / 4);
      if (!convert(out, conversion)) text(out, conversion, start.substr(0, start.size() - format.size()));
    }
    return out;
  }

 private:
  static size_t shortfall(int width, size_t length) {
    return std::max(static_cast<size_t>(std::max(width, 0)), length) - length;
  }

  static bool text(String& out, const Conversion& how, std::string_view value, bool lower = false) {
    if (how.padding != '-')
      out.append(shortfall(how.width, value.size()), how.padding == '0' || how.padding == '+' ? '0' : ' ');
    for (const char c : value) out += lower ? to_lower(c) : how.upper ? to_upper(c) : c;
    return true;
  }

  static bool name(String& out, Conversion how, std::string_view value) {
    how.upper |= how.other_case;
    return text(out, how, value);
  }

  static bool digits(String& out, const Conversion& how, int usual_width, std::string_view sign,
                     std::string_view value) {
    const size_t missing = shortfall(how.width < 0 ? usual_width : how.width, sign.size() + value.size());
    if (how.padding == '_') out.append(missing, ' ');
    out += sign;
    if (how.padding != '_' && how.padding != '-') out.append(missing, '0');
    out += value;
    return true;
  }

  static bool number(String& out, const Conversion& how, int usual_width, int64_t value) {
    if (usual_width == 2 && how.width < 0 && how.padding == 0 && value >= 0 && value < 100) {
      out += static_cast<char>('0' + value / 10);
      out += static_cast<char>('0' + value % 10);
      return true;
    }
    return digits(out, how, usual_width, value < 0 ? "-" : "", Decimal(value).view().substr(value < 0 ? 1 : 0));
  }

  static bool spaced_number(String& out, Conversion how, int64_t value) {
    if (how.padding == 0) how.padding = '_';
    return number(out, how, 2, value);
  }

  // With the + flag, a year that is longer than usual gets a sign.
  static bool year(String& out, const Conversion& how, int usual_width, int64_t value) {
    const Decimal decimal(value);
    const bool is_long = std::max(static_cast<int>(decimal.view().size()), how.width) > usual_width;
    return how.padding == '+' && value >= 0 && is_long ? digits(out, how, usual_width, "+", decimal)
                                                       : number(out, how, usual_width, value);
  }

  bool iso_date(String& out, Conversion how) const {
    if (how.padding == 0 && how.width < 0) how.padding = '+';
    how.width = how.width < 0 ? 4 : std::max(how.width - 6, 0);
    year(out, how, 4, time_.year);
    out += format("-%m-%d");
    return true;
  }

  bool fraction(String& out, const Conversion& how) const {
    const Decimal decimal(kSecond + moment_.nanoseconds);
    const int width = how.width <= 0 ? 9 : how.width;
    std::string_view shown = decimal.view().substr(1, static_cast<size_t>(width));
    if (how.padding == '_' || (how.padding == '-' && how.width > 0)) {
      while (shown.size() > 1 && shown.back() == '0') shown.remove_suffix(1);
    }
    out += shown;
    if (how.padding != '-') out.append(shortfall(width, shown.size()), how.padding == '_' ? ' ' : '0');
    return true;
  }

  bool utc_offset(String& out, const Conversion& how) const {
    if (how.colons > 3) return false;
    const int size = std::abs(time_.utc_offset);
    const std::string_view sign = time_.utc_offset < 0 ? "-" : "+";
    if (how.colons == 0) return digits(out, how, 5, sign, Decimal(size / 3600 * 100 + size / 60 % 60));
    const int parts = how.colons < 3 ? how.colons : size % 60 != 0 ? 2 : size % 3600 != 0 ? 1 : 0;
    String value(Decimal(size / 3600).view());
    if (parts > 0) append_format(value, ":{:02}", size / 60 % 60);
    if (parts > 1) append_format(value, ":{:02}", size % 60);
    return digits(out, how, 3 + 3 * parts, sign, value);
  }

  int days_since_monday() const { return (time_.weekday + 6) % 7; }
  // An ISO week belongs to the year that its Thursday is in.
  CivilTime thursday() const { return split_seconds(join_seconds(time_) + (3 - days_since_monday()) * kSecondsPerDay); }

  bool convert(String& out, const Conversion& how) const {
    if (how.colons > 0 && how.letter != 'z') return false;
    const int64_t hour12 = (time_.hour + 11) % 12 + 1;
    switch (how.letter) {
      case '%': return text(out, how, "%");
      case 'n': return text(out, how, "\n");
      case 't': return text(out, how, "\t");
      case 'a': return name(out, how, kDayNames[time_.weekday].substr(0, 3));
      case 'A': return name(out, how, kDayNames[time_.weekday]);
      case 'b':
      case 'h': return name(out, how, kMonthNames[time_.month - 1].substr(0, 3));
      case 'B': return name(out, how, kMonthNames[time_.month - 1]);
      case 'p':
      case 'P': return text(out, how, time_.hour < 12 ? "AM" : "PM", how.other_case || how.letter == 'P');
      case 'Z': return text(out, how, zone_.offset_at(moment_.seconds).abbreviation, how.other_case);
      case 'c': return text(out, how, format("%a %b %e %H:%M:%S %Y"));
      case 'D':
      case 'x': return text(out, how, format("%m/%d/%y"));
      case 'r': return text(out, how, format("%I:%M:%S %p"));
      case 'R': return text(out, how, format("%H:%M"));
      case 'T':
      case 'X': return text(out, how, format("%H:%M:%S"));
      case 'F': return iso_date(out, how);
      case 'C': return year(out, how, 2, time_.year / 100);
      case 'y': return year(out, how, 2, std::abs(time_.year % 100));
      case 'Y': return year(out, how, 4, time_.year);
      case 'g': return year(out, how, 2, std::abs(thursday().year % 100));
      case 'G': return year(out, how, 4, thursday().year);
      case 'V': return number(out, how, 2, thursday().year_day / 7 + 1);
      case 'U': return number(out, how, 2, (time_.year_day - time_.weekday + 7) / 7);
      case 'W': return number(out, how, 2, (time_.year_day - days_since_monday() + 7) / 7);
      case 'q': return number(out, how, 1, (time_.month + 2) / 3);
      case 'm': return number(out, how, 2, time_.month);
      case 'd': return number(out, how, 2, time_.day);
      case 'e': return spaced_number(out, how, time_.day);
      case 'j': return number(out, how, 3, time_.year_day + 1);
      case 'u': return number(out, how, 1, days_since_monday() + 1);
      case 'w': return number(out, how, 1, time_.weekday);
      case 'H': return number(out, how, 2, time_.hour);
      case 'k': return spaced_number(out, how, time_.hour);
      case 'I': return number(out, how, 2, hour12);
      case 'l': return spaced_number(out, how, hour12);
      case 'M': return number(out, how, 2, time_.minute);
      case 'S': return number(out, how, 2, time_.second);
      case 's': return number(out, how, 1, moment_.seconds);
      case 'N': return fraction(out, how);
      case 'z': return utc_offset(out, how);
      default: return false;
    }
  }

  TimeZone zone_;
  Moment moment_;
  CivilTime time_;
};

}  // namespace

String format_time(Process& process, std::string_view format, Moment time, Zone zone) {
  return TimeFormatter(TimeZone::of(process, zone), time).format(format);
}

}  // namespace fuelsh
