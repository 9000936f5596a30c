#include "builtins/git/base/dates.h"

#include "builtins/support/civil.h"

namespace fuelsh::git {
namespace {

int64_t zone_seconds(int zone) { return (int64_t{zone} / 100 * 60 + zone % 100) * 60; }

// Takes Z, UTC, +02, +0200 or +02:00 off the end.
std::optional<int> take_zone(View& text) {
  if (take_suffix(text, "Z") || take_suffix(text, "UTC") || take_suffix(text, "GMT")) return 0;
  const size_t sign = text.find_last_of("+-");
  if (sign == kNowhere || sign == 0 || (text[sign - 1] != ' ' && text.find(':') > sign)) return std::nullopt;
  View rest = text.substr(sign + 1);
  String digits(take_digits(rest));
  if (digits.size() == 2) digits += take_prefix(rest, ":") ? take_digits(rest) : "00";
  if (digits.size() != 4 || !rest.empty()) return std::nullopt;
  const auto zone = static_cast<int>(parse_integer(digits).value_or(0)) * (text[sign] == '-' ? -1 : 1);
  text = text.substr(0, sign);
  return zone;
}

String counted(int64_t count, View unit) { return formatted("{} {}{}", count, unit, count == 1 ? "" : "s"); }

String time_since(int64_t seconds) {
  if (seconds < 0) return "in the future";
  if (seconds < 90) return counted(seconds, "second") + " ago";
  const int64_t minutes = (seconds + 30) / 60;
  if (minutes < 90) return counted(minutes, "minute") + " ago";
  const int64_t hours = (minutes + 30) / 60;
  if (hours < 36) return counted(hours, "hour") + " ago";
  const int64_t days = (hours + 12) / 24;
  if (days < 14) return counted(days, "day") + " ago";
  if (days < 70) return counted((days + 3) / 7, "week") + " ago";
  if (days < 365) return counted((days + 15) / 30, "month") + " ago";
  if (days >= 1825) return counted((days + 183) / 365, "year") + " ago";
  const int64_t months = (days * 24 + 365) / 730;
  return counted(months / 12, "year") + (months % 12 != 0 ? ", " + counted(months % 12, "month") : "") + " ago";
}

// strftime would take these three from the clock that is shifted into the date's zone.
String with_zone_filled_in(View format, When when, bool local) {
  String result;
  for (size_t at = 0; at < format.size(); ++at) {
    charge(price::kStep);
    const View directive = format.substr(at, format[at] == '%' ? 2 : 1);
    at += directive.size() - 1;
    if (directive == "%z") append_format(result, "{:+05}", when.zone);
    else if (directive == "%s") result += Decimal(when.seconds).view();
    else if (directive != "%Z" || local) result += directive;
  }
  return result;
}

}  // namespace

When local_time(Process& process, int64_t seconds) {
  const int minutes = to_civil(process, seconds).utc_offset / 60;
  return {seconds, minutes / 60 * 100 + minutes % 60};
}

std::optional<When> parse_exact_date(Process& process, View text) {
  charge_bytes(text.size(), price::kHeavy);
  text = trim_space(text);
  const std::optional<int> zone = take_zone(text);
  text = trim_space(text);
  const bool marked = take_prefix(text, "@");
  int64_t seconds = 0;
  if (!text.empty() && all_digits(text) && (marked || text.size() > 8)) {
    seconds = take_number(text);
  } else {
    const std::optional<Moment> moment =
        contains(text, ':') ? parse_date(process, text, Moment::at(process.now()), zone ? Zone::Utc : Zone::Local)
                            : std::nullopt;
    if (!moment) return std::nullopt;
    seconds = moment->seconds - zone_seconds(zone.value_or(0));
  }
  return zone ? When{seconds, *zone} : local_time(process, seconds);
}

When parse_rough_date(Process& process, View text) {
  if (const std::optional<When> exact = parse_exact_date(process, text)) return *exact;
  String words(text);
  for (char& c : words) c = c == '.' || c == '_' ? ' ' : c;
  if (words == "midnight") words = "00:00";
  // "2 weeks" lies in the past even without "ago".
  const String last = lowered(View(words).substr(words.rfind(' ') + 1));
  const bool span = !words.empty() && is_digit(words[0]) &&
                    is_one_of(View(last).substr(0, last.size() - (last.ends_with('s') ? 1 : 0)),
                              "second minute hour day week month year");
  const Moment now = Moment::at(process.now());
  // A day without a time means that day at the present time.
  if (span) words += " ago";
  else if (!contains(words, ':') && last != "ago") words += format_time(process, " %T", now);
  const std::optional<Moment> moment = parse_date(process, words, now);
  if (!moment) refuse(concat("the date '", text, "'"));
  return local_time(process, moment->seconds);
}

String raw_date(When when) { return formatted("{} {:+05}", when.seconds, when.zone); }

String show_date(Process& process, When when, View style) {
  charge(10 * price::kItem);
  const size_t colon = style.find(':');
  View name = style.substr(0, colon);
  const bool local = take_suffix(name, "-local") || name == "local";
  if (local) when = local_time(process, when.seconds);
  if (name == "unix") return String(Decimal(when.seconds).view());
  if (name == "raw") return raw_date(when);
  if (name == "relative") return time_since(process.now() / kSecond - when.seconds);
  const int64_t shifted = when.seconds + zone_seconds(when.zone);
  if (name == "format" && colon != kNowhere) {
    const String format = with_zone_filled_in(style.substr(colon + 1), when, local);
    return local ? format_time(process, format, {when.seconds}) : format_time(process, format, {shifted}, Zone::Utc);
  }
  const CivilTime t = split_seconds(shifted);
  const String day = formatted("{:04}-{:02}-{:02}", t.year, t.month, t.day);
  if (name == "short") return day;
  const String time = formatted("{:02}:{:02}:{:02}", t.hour, t.minute, t.second);
  String zone = formatted("{:+05}", when.zone);
  if (name == "iso" || name == "iso8601") return formatted("{} {} {}", day, time, zone);
  if (name == "iso-strict" || name == "iso8601-strict") return formatted("{}T{}{}", day, time, zone.insert(3, ":"));
  const View weekday = kDayNames[t.weekday].substr(0, 3);
  const View month = kMonthNames[t.month - 1].substr(0, 3);
  if (name == "rfc" || name == "rfc2822")
    return formatted("{}, {} {} {} {} {}", weekday, t.day, month, t.year, time, zone);
  if (name == "human" || name == "auto") refuse(concat("--date=", style));
  if (!name.empty() && name != "default" && name != "local") die("unknown date format {}", style);
  return formatted("{} {} {} {} {}{}", weekday, month, t.day, time, t.year, local ? "" : " " + zone);
}

}  // namespace fuelsh::git
