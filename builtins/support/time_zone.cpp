#include "builtins/support/time_zone.h"

#include <algorithm>

#include "builtins/support/civil.h"
#include "builtins/support/zone_database.h"

namespace fuelsh {
namespace {

constexpr int kHour = 3600;
constexpr int64_t kFarthest = int64_t{1} << 60;

// The day of the year and the local time at which the clocks change.
struct Change {
  char kind = 'M';  // Mmonth.week.day; 'J' counts days from 1 without 29 February; 'n' counts them all from 0
  int month = 0;
  int week = 0;
  int day = 0;
  int time = 2 * kHour;

  int64_t local_seconds(int64_t year) const {
    int64_t days = days_before(year, kind == 'M' ? month : 1);
    if (kind == 'M') {
      days += floor_modulo(day - weekday_of(days), 7) + int64_t{7} * (week - 1);
      if (days >= days_before(year, month + 1)) days -= 7;
    } else {
      days += kind == 'J' && (day < 60 || !is_leap_year(year)) ? day - 1 : day;
    }
    return days * kSecondsPerDay + time;
  }
};

class PosixRule {
 public:
  PosixRule() = default;
  explicit PosixRule(std::string_view text) : rest_(text) {
    standard_.abbreviation = name();
    if (standard_.abbreviation.empty() || !at_time()) return;
    standard_.seconds = -time(24);
    summer_.abbreviation = name();
    summer_.daylight_saving = !summer_.abbreviation.empty();
    summer_.seconds = at_time() ? -time(24) : standard_.seconds + kHour;
    if (take(',')) start_ = change();
    if (take(',')) end_ = change();
  }

  ZoneOffset offset_at(int64_t seconds) const {
    if (!summer_.daylight_saving) return standard_;
    const int64_t year = split_seconds(seconds).year;
    const int64_t start = start_.local_seconds(year) - standard_.seconds;
    const int64_t end = end_.local_seconds(year) - summer_.seconds;
    const bool summer = start <= end ? seconds >= start && seconds < end : seconds >= start || seconds < end;
    return summer ? summer_ : standard_;
  }

 private:
  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  bool at_time() const { return !rest_.empty() && (is_digit(rest_[0]) || rest_[0] == '+' || rest_[0] == '-'); }

  std::string_view name() {
    const bool quoted = take('<');
    size_t length = 0;
    while (length < rest_.size() && (quoted ? rest_[length] != '>' : is_alpha(rest_[length]))) ++length;
    const std::string_view found = rest_.substr(0, length);
    rest_.remove_prefix(length);
    if (quoted) take('>');
    return length < 3 ? "" : found;
  }

  int number(int most) {
    int value = 0;
    for (; !rest_.empty() && is_digit(rest_[0]); rest_.remove_prefix(1))
      value = std::min(value * 10 + rest_[0] - '0', most);
    return value;
  }

  int time(int most_hours) {
    const bool negative = !take('+') && take('-');
    int seconds = number(most_hours) * kHour;
    if (take(':')) seconds += number(59) * 60;
    if (take(':')) seconds += number(59);
    return negative ? -seconds : seconds;
  }

  Change change() {
    Change found;
    if (take('M')) {
      found.month = number(12);
      found.week = take('.') ? number(5) : 1;
      found.day = take('.') ? number(6) : 0;
    } else {
      found.kind = take('J') ? 'J' : 'n';
      found.day = number(365);
    }
    if (take('/')) found.time = time(167);
    return found;
  }

  std::string_view rest_;
  ZoneOffset standard_;
  ZoneOffset summer_;
  // Without dates, the rule is that of the United States.
  Change start_{.month = 3, .week = 2};
  Change end_{.month = 11, .week = 1};
};

int64_t big_endian(std::string_view bytes, size_t offset, size_t width) {
  uint64_t bits = static_cast<signed char>(bytes[offset]) < 0 ? UINT64_MAX : 0;
  for (const char byte : bytes.substr(offset, width)) bits = bits << 8 | static_cast<unsigned char>(byte);
  return static_cast<int64_t>(bits);
}

// A TZif file (RFC 8536), searched where it lies.
class Transitions {
 public:
  // False if the file is not sound. The data with 32-bit times comes first, and is passed over.
  bool read(std::string_view file) {
    if (!read_block(file, 4) || !read_block(file, 8) || types_.empty() || !file.starts_with('\n')) return false;
    footer = file.substr(1, file.find('\n', 1) - 1);
    return true;
  }

  // Nothing after the last transition, where the footer's rule holds.
  std::optional<ZoneOffset> offset_at(int64_t seconds) const {
    size_t passed = 0;
    for (size_t end = kinds_.size(); passed < end;) {
      const size_t middle = (passed + end) / 2;
      if (big_endian(times_, middle * 8, 8) <= seconds) passed = middle + 1;
      else end = middle;
    }
    const size_t type = passed == 0 ? 0 : kTypeSize * static_cast<unsigned char>(kinds_[passed - 1]);
    if ((passed == kinds_.size() && !footer.empty()) || type >= types_.size()) return std::nullopt;
    const std::string_view name =
        names_.substr(std::min<size_t>(static_cast<unsigned char>(types_[type + 5]), names_.size()));
    return ZoneOffset{static_cast<int>(big_endian(types_, type, 4)), types_[type + 4] != 0,
                      name.substr(0, name.find('\0'))};
  }

  std::string_view footer;

 private:
  static constexpr size_t kHeaderSize = 44;
  static constexpr size_t kTypeSize = 6;

  bool read_block(std::string_view& file, size_t time_size) {
    if (file.size() < kHeaderSize || !file.starts_with("TZif")) return false;
    const auto count = [header = file](size_t index) {
      return static_cast<size_t>(big_endian(header, 20 + 4 * index, 4));
    };
    const auto take = [&file](size_t size) {
      const std::string_view part = file.substr(0, size);
      file.remove_prefix(part.size());
      return part;
    };
    take(kHeaderSize);
    times_ = take(count(3) * time_size);
    kinds_ = take(count(3));
    types_ = take(count(4) * kTypeSize);
    names_ = take(count(5));
    take(count(2) * (time_size + 4) + count(1) + count(0));
    return !file.empty();
  }

  std::string_view times_;
  std::string_view kinds_;
  std::string_view types_;
  std::string_view names_;
};

}  // namespace

class ZoneRules : public Counted {
 public:
  ZoneRules(Scheduler& scheduler, std::string_view value) : text_(read_zone_file(scheduler, value)) {
    if (!transitions_.read(text_)) {
      text_ = value;
      transitions_ = {};
      transitions_.footer = text_;
    }
    rule_ = PosixRule(transitions_.footer);
  }

  ZoneOffset offset_at(int64_t seconds) const {
    owe(6 * price::kItem);
    const std::optional<ZoneOffset> listed = transitions_.offset_at(seconds);
    return listed ? *listed : rule_.offset_at(seconds);
  }

 private:
  String text_;
  Transitions transitions_;
  PosixRule rule_;
};

namespace {
struct KnownZones : Container {
  StringMap<Ref<ZoneRules>> by_value;
};
}  // namespace

TimeZone TimeZone::named(Process& process, std::string_view value) {
  if (value.starts_with(':')) value.remove_prefix(1);
  TimeZone zone;
  if (value.empty() || value == "UTC" || value == "UTC0" || value == "Etc/UTC") return zone;
  auto& known = process.kernel().service<KnownZones>().by_value;
  if (known.find(value) == nullptr) {
    charge_bytes(value.size(), price::kByteLoop);
    Ref<ZoneRules> rules = make<ZoneRules>(process.scheduler(), value);
    // Another task may have loaded it meanwhile, and be using it.
    if (Ref<ZoneRules>& entry = known[value]; !entry) entry = std::move(rules);
  }
  zone.rules_ = known[value].get();
  return zone;
}

TimeZone TimeZone::of(Process& process, Zone zone) {
  const std::optional<String> value = zone == Zone::Local ? process.getenv("TZ") : std::nullopt;
  return value ? named(process, *value) : TimeZone();
}

ZoneOffset TimeZone::offset_at(int64_t seconds) const {
  return rules_ != nullptr ? rules_->offset_at(std::clamp(seconds, -kFarthest, kFarthest)) : ZoneOffset();
}

CivilTime TimeZone::to_civil(int64_t seconds) const {
  owe(3 * price::kItem);
  const ZoneOffset offset = offset_at(seconds);
  CivilTime time = split_seconds(std::clamp(seconds, -kFarthest, kFarthest) + offset.seconds);
  time.utc_offset = offset.seconds;
  time.daylight_saving = offset.daylight_saving;
  return time;
}

int64_t TimeZone::from_civil(const CivilTime& time) const {
  owe(2 * price::kItem);
  const int64_t local = join_seconds(time);
  // Of a time that comes twice, glibc finds this one.
  if (const int guess = offset_at(local).seconds; offset_at(local - guess).seconds == guess) return local - guess;
  const int before = offset_at(local - kSecondsPerDay).seconds;
  const int after = offset_at(local - before).seconds;
  return local - (offset_at(local - after).seconds == after ? after : before);
}

CivilTime to_civil(Process& process, int64_t seconds, Zone zone) {
  return TimeZone::of(process, zone).to_civil(seconds);
}

int64_t from_civil(Process& process, const CivilTime& time, Zone zone) {
  return TimeZone::of(process, zone).from_civil(time);
}

}  // namespace fuelsh
