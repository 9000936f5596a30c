#include <algorithm>
#include <array>

#include "builtins/support/civil.h"
#include "builtins/support/utility.h"

namespace fuelsh {
namespace {

constexpr Status kCalUsage = 64;
constexpr int64_t kLastCalYear = 9999;
// Britain left the Julian calendar in September 1752, and went from the 2nd to the 14th.
constexpr int64_t kReformMonth = 1752 * 12 + 8;
constexpr int64_t kReformGap = 11;

struct CalOptions {
  OptionValue after, before, month, today;
  bool three = false;
  bool one = false;
  bool year = false;
  bool year_days = false;
};

constexpr Option<CalOptions> kCalOptions[] = {
    {'1', "", &CalOptions::one, "show one month"},
    {'3', "", &CalOptions::three, "show the months before and after too"},
    {'A', "", &CalOptions::after, "N", "show N more months after"},
    {'B', "", &CalOptions::before, "N", "show N more months before"},
    {'d', "", &CalOptions::today, "YYYY-MM", "take this as the current month"},
    {'j', "", &CalOptions::year_days, "number the days from the start of the year"},
    {'m', "", &CalOptions::month, "MONTH", "show this month"},
    {'y', "", &CalOptions::year, "show the whole year"},
    {'N', "", kLacking},
};

// Months count from January of the year 0, and days from 1970.
int64_t first_day_of(int64_t month) {
  const int64_t gregorian = days_before(month / 12, month % 12 + 1);
  const int64_t centuries = (month - 2) / 1200;
  return month > kReformMonth ? gregorian : gregorian + centuries - centuries / 4 - 2;
}

using MonthLines = std::array<String, 8>;

MonthLines draw_month(int64_t month, bool with_year, bool year_days) {
  charge(10 * price::kUtility);
  const size_t cell = year_days ? 3 : 2;
  const size_t width = 7 * cell + 6;
  const std::string_view name = kMonthNames[month % 12];
  MonthLines lines{formatted("{:^{}}", with_year ? formatted("{} {}", name, month / 12) : String(name), width)};
  for (const std::string_view day : kDayNames) append_format(lines[1], "{:>{}} ", day.substr(0, 2), cell);
  const int64_t first = first_day_of(month);
  const int64_t origin = year_days ? first_day_of(month - month % 12) : first;
  auto slot = static_cast<size_t>(weekday_of(first));
  lines[2].append(slot * (cell + 1), ' ');
  for (int64_t day = first; day < first_day_of(month + 1); ++day, ++slot) {
    const bool reformed = !year_days && month == kReformMonth && day > first + 1;
    append_format(lines[2 + slot / 7], "{:>{}} ", day - origin + 1 + (reformed ? kReformGap : 0), cell);
  }
  for (String& line : lines) line.resize(width + 2, ' ');
  return lines;
}

void print_months(Writer& out, int64_t first, int64_t last, bool year_days) {
  const int64_t abreast = year_days ? 2 : 3;
  const bool titled = last - first >= abreast - 1 && first % abreast == 0;
  for (int64_t start = first; start <= last; start += abreast) {
    if (start != first) out.put('\n');
    if (const Decimal year(start / 12); titled && (start == first || start % 12 == 0))
      out.print("{:>{}}\n", year.view(), ((year_days ? 54 : 60) + year.view().size()) / 2);
    MonthLines rows;
    for (int64_t month = start; month < start + abreast && month <= last; ++month) {
      const MonthLines lines = draw_month(month, !titled, year_days);
      for (size_t row = 0; row < rows.size(); ++row) rows[row] += lines[row];
    }
    for (const String& row : rows) out.line(row);
  }
}

// From 0; -1 if it is none.
int64_t parse_cal_month(std::string_view text) {
  if (const std::optional<int64_t> number = parse_integer(text))
    return *number >= 1 && *number <= 12 ? *number - 1 : -1;
  const auto* found = std::ranges::find_if(kMonthNames, [&](std::string_view name) {
    return std::ranges::equal(name.substr(0, 3), text.substr(0, 3), {}, to_lower, to_lower);
  });
  return found != std::end(kMonthNames) ? found - kMonthNames : -1;
}

Status run_cal(Process& process, CalOptions& options, Operands operands) {
  if (operands.size() > 2 || (operands.size() == 2 && options.month)) return usage_error(process, "too many operands");
  const CivilTime now = to_civil(process, Moment::at(process.now()).seconds);
  const Decimal this_year(now.year);
  std::string_view year_text = operands.empty() ? this_year.view() : operands.back();
  if (operands.size() == 2) options.month = operands[0];
  const bool whole_year = !options.one && (options.year || (operands.size() == 1 && !options.month));
  if (options.today && operands.empty()) {
    year_text = options.today->substr(0, options.today->find('-'));
    if (!options.month) options.month = options.today->substr(options.today->find('-') + 1, 2);
  }
  const int64_t year = parse_integer(year_text).value_or(0);
  if (year < 1 || year > kLastCalYear) return process.fail("year `{}' not in range 1..{}", year_text, kLastCalYear);
  const int64_t month = options.month ? parse_cal_month(*options.month) : now.month - 1;
  if (month < 0) return process.fail("{} is neither a month number (1..12) nor a name", options.month.value_or(""));
  if (options.three && (whole_year || options.after || options.before))
    return process.fail("-3 cannot go with a whole year, -A or -B");
  const auto extra = [&](OptionValue text) {
    return text ? std::clamp<int64_t>(parse_integer(*text).value_or(0), -12 * kLastCalYear, 12 * kLastCalYear)
                : int64_t{options.three};
  };
  const int64_t first = year * 12 + (whole_year ? 0 : month) - extra(options.before);
  const int64_t last = year * 12 + (whole_year ? 11 : month) + extra(options.after);
  if (first < 12 || first > last || last / 12 > kLastCalYear) return process.fail("-A and -B leave no months in range");
  print_months(process.out(), first, last, options.year_days);
  return 0;
}

}  // namespace

extern constexpr Utility kCal = utility<run_cal, kCalOptions>("cal", "[[MONTH] YEAR]", "show a calendar",
                                                              {.compatible = "ncal 12.1.8", .usage_status = kCalUsage});

}  // namespace fuelsh
