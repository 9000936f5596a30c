// The dates that `date -d` takes: any order of a calendar date, a time, a zone, a weekday and relative items.
#include "builtins/support/civil.h"
#include "builtins/support/date_tokens.h"

namespace fuelsh {
namespace {

using enum DateToken::Kind;

constexpr int64_t kLastYear = int64_t{INT32_MAX} + 1900;

class DateParser {
 public:
  DateParser(std::span<const DateToken> tokens, TimeZone zone, Moment now)
      : rest_(tokens), zone_(zone), time_(zone.to_civil(now.seconds)), nanoseconds_(now.nanoseconds) {}

  std::optional<Moment> parse() {
    if (peek().is('@')) {
      const DateToken& stamp = peek(1);
      if (rest_.size() != 2 || stamp.digits == 0) return std::nullopt;
      return Moment{stamp.value, stamp.nanoseconds};
    }
    while (sound_ && !rest_.empty()) item();
    if (!sound_ || dates_ > 1 || times_ > 1 || zones_ > 1 || weekdays_ > 1) return std::nullopt;
    return resolve();
  }

 private:
  const DateToken& peek(size_t ahead = 0) const {
    static constexpr DateToken kEnd;
    return ahead < rest_.size() ? rest_[ahead] : kEnd;
  }
  const DateToken& take() {
    const DateToken& token = peek();
    if (!rest_.empty()) rest_ = rest_.subspan(1);
    return token;
  }
  bool skip(char symbol) { return peek().is(symbol) && take().kind == Symbol; }
  const DateToken& expect(DateToken::Kind kind) {
    sound_ &= peek().kind == kind;
    return take();
  }

  void item() {
    charge(price::kItem);
    const DateToken& first = take();
    if (first.is_unit()) return relative({.value = 1}, first);
    if (peek().is_unit() && (first.digits > 0 || first.kind == Ordinal)) return relative(first, take());
    switch (first.kind) {
      case Number: return after_number(first);
      case Month: return after_month(first.value);
      case Ordinal: return set_weekday(first.value, expect(Weekday).value);
      case Weekday: skip(','); return set_weekday(0, first.value);
      case DayShift: return shift(days_, first.value, 1);
      case LetterT: return set_zone(int64_t{-7} * 3600);
      case LocalZone:
        local_offset_ = first.value;
        ++zones_;
        return;
      case ZoneName: return named_zone(first.value);
      default: sound_ = false;
    }
  }

  void shift(int64_t& total, int64_t count, int64_t size) {
    constexpr int64_t kFarthest = int64_t{1} << 58;
    relative_ = true;
    int64_t amount = 0;
    sound_ = sound_ && !__builtin_mul_overflow(count, size, &amount) &&
             !__builtin_add_overflow(total, amount, &total) && total < kFarthest && total > -kFarthest;
  }

  void relative(const DateToken& count, const DateToken& unit) {
    const int64_t direction = peek().kind == Ago ? take().value : 1;
    sound_ &= count.kind != Fraction || (unit.kind == Seconds && unit.value == 1);
    shift(unit.kind == Months ? months_ : unit.kind == Days ? days_ : seconds_, count.value, unit.value * direction);
    shift(extra_nanoseconds_, count.nanoseconds, direction);
  }

  void after_number(const DateToken& number) {
    if (peek().is(':') || peek().kind == Meridian) return clock_time(number.value);
    if (peek().kind == Weekday) return set_weekday(number.value, take().value);
    if (skip('/')) return slashed_date(number);
    if (peek().kind == Month) {
      set_date(take().value, number.value);
      if (peek().kind == Number || peek().kind == Signed) set_year(take());
    } else if (peek().kind == Signed && peek(1).kind == Signed) {
      iso_date(number);
    } else {
      lone_number(number);
    }
  }

  void iso_date(const DateToken& year) {
    set_year(year);
    const int64_t month = -take().value;
    set_date(month, -take().value);
    if (peek().kind != LetterT) return;
    take();
    const int64_t hour = expect(Number).value;
    sound_ &= peek().is(':') || peek().kind == Signed;
    clock_time(hour);
  }

  void slashed_date(const DateToken& first) {
    const int64_t second = expect(Number).value;
    if (!skip('/')) return set_date(first.value, second);
    const DateToken& third = expect(Number);
    set_year(first.digits >= 4 ? first : third);
    if (first.digits >= 4) set_date(second, third.value);
    else set_date(first.value, second);
  }

  void after_month(int64_t month) {
    const bool dashed = peek().kind == Signed;
    set_date(month, dashed ? -take().value : expect(Number).value);
    if (dashed || skip(',')) set_year(expect(dashed ? Signed : Number));
  }

  // A year after a date, YYYYMMDD, or HHMM.
  void lone_number(const DateToken& number) {
    if (dates_ > 0 && !has_year_ && !relative_ && (times_ > 0 || number.digits > 2)) {
      set_year(number);
    } else if (number.digits > 4) {
      set_date(number.value / 100 % 100, number.value % 100);
      set_year({.digits = number.digits - 4, .value = number.value / 10000});
    } else {
      set_time(number.digits <= 2 ? number.value : number.value / 100, number.digits <= 2 ? 0 : number.value % 100);
    }
  }

  void clock_time(int64_t hour) {
    set_time(hour, skip(':') ? expect(Number).value : 0);
    if (skip(':')) {
      const DateToken& second = take();
      sound_ &= second.digits > 0 && !second.has_sign;
      time_.second = second.value;
      nanoseconds_ = second.nanoseconds;
    }
    if (peek().kind == Meridian) {
      sound_ &= hour >= 1 && hour <= 12;
      time_.hour = hour % 12 + take().value;
    } else if (peek().kind == Signed) {
      set_zone(numeric_offset());  // even in "10:00 +2 days", as GNU date has it
    }
  }

  int64_t numeric_offset() {
    const DateToken& number = take();
    const int64_t size = std::min<int64_t>(std::abs(number.value), 9999);
    int64_t minutes = number.digits <= 2 ? size * 60 : size / 100 * 60 + size % 100;
    if (skip(':')) minutes = size * 60 + expect(Number).value;
    sound_ &= minutes <= int64_t{24} * 60;
    return sound_ ? minutes * (number.negative ? -60 : 60) : 0;
  }

  void named_zone(int64_t offset) {
    if (peek().kind == Signed && !peek(1).is_unit()) {
      offset += numeric_offset();
    } else if (peek().kind == Summer) {
      take();
      offset += 3600;
    }
    set_zone(offset);
  }

  void set_year(const DateToken& number) {
    const int64_t year = std::abs(number.value);
    time_.year = number.digits != 2 ? year : year < 69 ? year + 2000 : year + 1900;
    has_year_ = true;
  }
  void set_date(int64_t month, int64_t day) {
    time_.month = month;
    time_.day = day;
    ++dates_;
  }
  void set_clock(int64_t hour, int64_t minute) {
    time_.hour = hour;
    time_.minute = minute;
    time_.second = nanoseconds_ = 0;
  }
  void set_time(int64_t hour, int64_t minute) {
    set_clock(hour, minute);
    ++times_;
  }
  void set_zone(int64_t offset) {
    given_offset_ = offset;
    ++zones_;
  }
  void set_weekday(int64_t ordinal, int64_t weekday) {
    sound_ &= ordinal <= INT32_MAX;
    ordinal_ = ordinal;
    weekday_ = weekday;
    ++weekdays_;
  }

  int64_t seconds_of(const CivilTime& time) const {
    return given_offset_ ? join_seconds(time) - *given_offset_ : zone_.from_civil(time);
  }

  // Refuses 30 February, and the hour that summer time skips.
  bool exists() const {
    const int64_t seconds = seconds_of(time_);
    const CivilTime real = given_offset_ ? split_seconds(seconds + *given_offset_) : zone_.to_civil(seconds);
    return real.year == time_.year && real.month == time_.month && real.day == time_.day && real.hour == time_.hour &&
           real.minute == time_.minute && real.second == time_.second;
  }

  std::optional<Moment> resolve() {
    const bool from_now = dates_ + weekdays_ + times_ == 0 && relative_;
    if (times_ == 0 && !from_now) set_clock(0, 0);
    if (from_now && zones_ == 0) given_offset_ = time_.utc_offset;
    if (local_offset_) given_offset_ = local_offset_;
    if (!exists()) return std::nullopt;
    if (local_offset_ && zone_.offset_at(seconds_of(time_)).seconds != *local_offset_) return std::nullopt;
    if (weekdays_ > 0 && dates_ == 0) {
      const int64_t ahead = floor_modulo(weekday_ - time_.weekday, 7);
      time_.day += ahead + 7 * (ordinal_ > 0 && ahead != 0 ? ordinal_ - 1 : ordinal_);
    }
    time_.month += months_;
    time_.day += days_;
    const int64_t nanoseconds = nanoseconds_ + extra_nanoseconds_;
    return Moment{seconds_of(time_) + seconds_ + floor_divide(nanoseconds, kSecond),
                  static_cast<int32_t>(floor_modulo(nanoseconds, kSecond))};
  }

  std::span<const DateToken> rest_;
  TimeZone zone_;
  CivilTime time_;
  int32_t nanoseconds_;
  std::optional<int64_t> given_offset_;
  std::optional<int64_t> local_offset_;
  int64_t ordinal_ = 0;
  int64_t weekday_ = 0;
  // The relative items, added up.
  int64_t months_ = 0;
  int64_t days_ = 0;
  int64_t seconds_ = 0;
  int64_t extra_nanoseconds_ = 0;
  // How many of each were seen.
  int64_t dates_ = 0;
  int64_t times_ = 0;
  int64_t zones_ = 0;
  int64_t weekdays_ = 0;
  bool has_year_ = false;
  bool relative_ = false;
  bool sound_ = true;
};

}  // namespace

std::optional<Moment> parse_date(Process& process, std::string_view text, Moment now, Zone zone) {
  constexpr std::string_view kZonePrefix = "TZ=\"";
  charge_bytes(text.size(), price::kByteLoop);
  text = trim_space(text);
  const size_t quote = text.starts_with(kZonePrefix) ? text.find('"', kZonePrefix.size()) : kNowhere;
  const TimeZone rules = quote == kNowhere ? TimeZone::of(process, zone)
                                           : TimeZone::named(process, text.substr(0, quote).substr(kZonePrefix.size()));
  if (quote != kNowhere) text.remove_prefix(quote + 1);

  const std::optional<Vector<DateToken>> tokens = read_date_tokens(text, rules, now.seconds);
  const std::optional<Moment> moment = tokens ? DateParser(*tokens, rules, now).parse() : std::nullopt;
  if (moment && std::abs(split_seconds(moment->seconds).year) > kLastYear) return std::nullopt;
  return moment;
}

}  // namespace fuelsh
