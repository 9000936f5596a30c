#include "builtins/support/calendar.h"
#include "builtins/support/utility.h"
#include "builtins/support/wording.h"

namespace fuelsh {
namespace {

struct DateOptions {
  OptionValue date;
  OptionValue file;
  OptionValue reference;
  OptionValue set;
  OptionValue format;
  bool utc = false;
  bool resolution = false;
};

bool set_format(DateOptions& options, Process& process, std::string_view format) {
  if (options.format) return process.fail("multiple output formats specified") == 0;
  options.format = format;
  return true;
}

constexpr struct {
  std::string_view name;
  std::string_view iso_8601;
  std::string_view rfc_3339;
} kPrecisions[] = {
    {"date", "%Y-%m-%d", "%Y-%m-%d"},
    {"hours", "%Y-%m-%dT%H%:z", ""},
    {"minutes", "%Y-%m-%dT%H:%M%:z", ""},
    {"seconds", "%Y-%m-%dT%H:%M:%S%:z", "%Y-%m-%d %H:%M:%S%:z"},
    {"ns", "%Y-%m-%dT%H:%M:%S,%N%:z", "%Y-%m-%d %H:%M:%S.%N%:z"},
};

template <bool Iso>
bool choose_precision(DateOptions& options, Process& process, std::string_view name) {
  for (const auto& precision : kPrecisions) {
    const std::string_view format = Iso ? precision.iso_8601 : precision.rfc_3339;
    if (precision.name.starts_with(name) && !format.empty()) return set_format(options, process, format);
  }
  return usage_error(process, formatted("invalid argument ‘{}’ for ‘--{}’", name, Iso ? "iso-8601" : "rfc-3339")) == 0;
}

bool choose_email(DateOptions& options, Process& process, std::string_view /*argument*/) {
  return set_format(options, process, "%a, %d %b %Y %H:%M:%S %z");
}

constexpr Option<DateOptions> kDateOptions[] = {
    {'d', "date", &DateOptions::date, "TEXT", "show the time that TEXT describes"},
    {'f', "file", &DateOptions::file, "FILE", "as -d, for each line of FILE"},
    {'I', "iso-8601", choose_precision<true>, "[UNIT]", "ISO 8601, down to the date, hours, minutes, seconds or ns"},
    {'R', "rfc-email", choose_email, "as in a mail header"},
    {0, "rfc-2822", choose_email, "the same"},
    {0, "rfc-822", choose_email, "the same"},
    {0, "rfc-3339", choose_precision<false>, "UNIT", "RFC 3339, down to the date, seconds or ns"},
    {'r', "reference", &DateOptions::reference, "FILE", "show when FILE was last changed"},
    {0, "resolution", &DateOptions::resolution, "show the clock's smallest step"},
    {'s', "set", &DateOptions::set, "TEXT", "fails, as for any ordinary user"},
    {'u', "utc", &DateOptions::utc, "use UTC, whatever TZ says"},
    {0, "universal", &DateOptions::utc, "the same"},
    {0, "debug", kLacking},
};

Status run_date(Process& process, DateOptions& options, Operands operands) {
  if (int{options.date.has_value()} + int{options.file.has_value()} + int{options.reference.has_value()} +
          int{options.resolution} >
      1)
    return usage_error(process, "the options to specify dates for printing are mutually exclusive");
  if (operands.size() > 1) return extra_operand(process, operands[1]);
  if (!operands.empty() && !operands[0].starts_with('+')) {
    if (options.date || options.file || options.reference)
      return usage_error(process,
                         formatted("the argument {} lacks a leading '+'", in_locale_quotes(process, operands[0])));
    const bool is_stamp = operands[0].size() >= 8 && all_digits(operands[0].substr(0, 8));
    return is_stamp ? process.fail("cannot set date: Operation not permitted")
                    : process.fail("invalid date {}", in_locale_quotes(process, operands[0]));
  }
  if (!operands.empty() && !set_format(options, process, operands[0].substr(1))) return 1;

  const Zone zone = options.utc ? Zone::Utc : Zone::Local;
  const std::string_view format = options.format.value_or(options.resolution ? "%s.%N" : "%a %b %e %H:%M:%S %Z %Y");
  const auto show = [&](Moment moment) { process.out().line(format_time(process, format, moment, zone)); };
  const auto show_text = [&](std::string_view text) {
    if (const std::optional<Moment> moment = parse_date(process, text, Moment::at(process.now()), zone)) show(*moment);
    else process.fail("invalid date {}", in_locale_quotes(process, text));
  };
  if (options.set) {
    process.fail("cannot set date: Operation not permitted");
    show_text(*options.set);
  } else if (options.date) {
    show_text(*options.date);
  } else if (options.file) {
    for_each_input(process, {&*options.file, 1}, [&](Reader& input, std::string_view /*path*/) {
      for (std::string_view line; input.line(line);) show_text(line);
    });
  } else if (options.reference) {
    const Result<Stat> stat = process.files.stat(*options.reference);
    if (!stat) return process.report(*options.reference, stat.error());
    show(Moment::at(stat->modified));
  } else {
    show(Moment::at(options.resolution ? 1 : process.now()));
  }
  return process.status();
}

}  // namespace

extern constexpr Utility kDate =
    utility<run_date, kDateOptions>("date", "[+FORMAT]", "show the sandbox's time, or another");

}  // namespace fuelsh
