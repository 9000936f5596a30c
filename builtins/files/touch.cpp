#include "builtins/files/dialogue.h"
#include "builtins/support/calendar.h"
#include "builtins/support/old_forms.h"

namespace fuelsh {
namespace {

using namespace files;

struct TouchOptions {
  bool accessed = false;
  bool modified = false;
  bool no_create = false;
  Follow follow = Follow::Yes;
  OptionValue date;
  OptionValue stamp;
  OptionValue reference;
};

bool choose_time(TouchOptions& options, Process& process, std::string_view word) {
  const std::optional<size_t> choice = choose(process, "--time", word, {"mtime", "modify", "atime", "access", "use"});
  if (choice) (*choice < 2 ? options.modified : options.accessed) = true;
  return choice.has_value();
}

constexpr Option<TouchOptions> kTouchOptions[] = {
    {'a', "", &TouchOptions::accessed, "set only the time of access"},
    {'c', "no-create", &TouchOptions::no_create, "make no new file"},
    {'d', "date", &TouchOptions::date, "DATE", "use this time, as date -d reads it"},
    {'f', "", kNoEffect},
    {'h', "no-dereference", set_to<&TouchOptions::follow, Follow::No>, "change a link itself"},
    {'m', "", &TouchOptions::modified, "set only the time of modification"},
    {'r', "reference", &TouchOptions::reference, "FILE", "use FILE's times"},
    {'t', "", &TouchOptions::stamp, "STAMP", "use this time: [[CC]YY]MMDDhhmm[.ss]"},
    {0, "time", choose_time, "WORD", "atime for -a, mtime for -m"},
};

std::optional<Moment> parse_stamp(Process& process, std::string_view stamp) {
  const std::string_view digits = stamp.substr(0, stamp.find('.'));
  const std::string_view seconds = digits.size() < stamp.size() ? stamp.substr(digits.size() + 1) : "00";
  const size_t size = digits.size();
  if (!all_digits(digits) || !all_digits(seconds) || seconds.size() != 2 || (size != 8 && size != 10 && size != 12))
    return std::nullopt;
  const auto number = [](std::string_view text) { return parse_integer(text).value_or(0); };
  const auto field = [&](size_t from_end) { return number(digits.substr(size - from_end, 2)); };
  int64_t year = size == 8 ? to_civil(process, process.now() / kSecond).year : number(digits.substr(0, size - 8));
  if (size == 10) year += year < 69 ? 2000 : 1900;
  const CivilTime wanted{year, field(8), field(6), field(4), field(2)};
  const int64_t time = from_civil(process, wanted);
  const CivilTime got = to_civil(process, time);
  if (got.month != wanted.month || got.day != wanted.day || got.hour != wanted.hour || number(seconds) > 60)
    return std::nullopt;
  return Moment{time + number(seconds)};
}

// Before POSIX of 2001, the first of several operands could be MMDDhhmm[YY], for a year from 69 to 99.
std::optional<String> old_stamp(Process& process, Operands operands) {
  constexpr int64_t kLastWithOldStamps = 200111;
  if (operands.size() < 2 || !all_digits(operands[0]) || posix_version(process) > kLastWithOldStamps) return {};
  const std::string_view digits = operands[0];
  if (digits.size() != 8 && (digits.size() != 10 || digits.substr(8) < "69")) return {};
  const String stamp = formatted("{}{}", digits.substr(8), digits.substr(0, 8));
  return parse_stamp(process, stamp) ? std::optional(stamp) : std::nullopt;
}

// Applies -d or -t to `time`. False after reporting why not.
bool adjust(Process& process, const TouchOptions& options, Nanoseconds& time) {
  if (!options.date && !options.stamp) return true;
  const std::string_view text = options.date ? *options.date : *options.stamp;
  const std::optional<Moment> moment =
      options.date ? parse_date(process, text, Moment::at(time)) : parse_stamp(process, text);
  constexpr int64_t kFarthest = INT64_MAX / kSecond - 1;
  if (!moment) process.fail("invalid date format {}", curly(process, text));
  else if (moment->seconds > kFarthest || moment->seconds < -kFarthest)
    process.lack("a file time outside the years 1678 to 2261");
  else time = moment->seconds * kSecond + moment->nanoseconds;
  return process.status() == 0;
}

// The file that stdout is open on may have no name.
void touch_output(Process& process, std::optional<Nanoseconds> accessed, std::optional<Nanoseconds> modified) {
  const Stat open = process.descriptors[1] != nullptr ? process.descriptors[1]->stat() : Stat();
  if (!open.is_regular() || open.inode == 0) return;
  Tree& tree = process.files.tree();
  if (tree[open.inode].read_only() || tree[open.inode].writes_through()) {
    process.lack("- for a mounted file");
    return;
  }
  if (const Errno error = process.files.who.owns(open) ? Errno::Ok : process.files.demand(open, kToWrite);
      failed(error)) {
    process.fail("setting times of '-': {}", describe(error));
    return;
  }
  Stat& stat = tree.edit(open.inode).stat;
  stat.accessed = accessed.value_or(stat.accessed);
  stat.modified = modified.value_or(stat.modified);
  stat.changed = process.now();
}

Status run_touch(Process& process, TouchOptions& options, Operands paths) {
  const std::optional<String> stamp =
      options.stamp || options.date || options.reference ? std::nullopt : old_stamp(process, paths);
  if (stamp) {
    options.stamp = *stamp;
    paths = paths.subspan(1);
  }
  if (options.stamp && (options.date || options.reference))
    return usage_error(process, "cannot specify times from more than one source");
  Stat times{.accessed = process.now(), .modified = process.now()};
  if (options.reference) {
    const Result<Stat> stat = process.files.stat(*options.reference, options.follow);
    if (!stat)
      return process.fail("failed to get attributes of {}: {}", quoted(*options.reference), describe(stat.error()));
    times = *stat;
  }
  if (!adjust(process, options, times.accessed) || !adjust(process, options, times.modified)) return 1;
  if (paths.empty()) return usage_error(process, "missing file operand");
  const auto accessed = options.accessed || !options.modified ? std::optional(times.accessed) : std::nullopt;
  const auto modified = options.modified || !options.accessed ? std::optional(times.modified) : std::nullopt;
  for (std::string_view path : paths) {
    if (path == "-") {
      touch_output(process, accessed, modified);
      continue;
    }
    const bool to_now =
        accessed && modified && !options.stamp && !options.reference && options.date.value_or("now") == "now";
    Errno error = to_now ? process.files.touch(path, options.follow)
                         : process.files.set_times(path, accessed, modified, options.follow);
    if (error == Errno::NotPermitted && process.files.who.may(*process.files.stat(path), kToWrite)) {
      process.fail("setting times of {}: {}", quoted(path), describe(error));
      continue;
    }
    if (error == Errno::NotPermitted) error = Errno::AccessDenied;
    if (error == Errno::NotFound && options.no_create) continue;
    if (error == Errno::NotFound && options.follow == Follow::Yes) {
      error = process.files.write_file(path, {});
      if (!failed(error)) error = process.files.set_times(path, accessed, modified);
    }
    if (failed(error)) cannot(process, "touch", path, error);
  }
  return process.status();
}

}  // namespace

extern constexpr Utility kTouch =
    utility<run_touch, kTouchOptions>("touch", "FILE...", "set files' times, making those that are missing");

}  // namespace fuelsh
