// Dates. A broken-down time is [year, month from 0, day, hour, minute, second, weekday, day of the year].
#include <algorithm>
#include <cmath>

#include "builtins/jq/natives.h"
#include "builtins/jq/number.h"
#include "builtins/jq/time_scanner.h"

namespace fuelsh::jq {
namespace {

Json broken_down(const CivilTime& time, double fraction) {
  Json parts = Json::array(8);
  for (const int64_t part : {time.year, time.month - 1, time.day, time.hour, time.minute}) {
    parts.push(Json(static_cast<double>(part)));
  }
  parts.push(Json(static_cast<double>(time.second) + fraction));
  for (const int part : {time.weekday, time.year_day}) parts.push(Json(static_cast<double>(part)));
  return parts;
}

std::optional<CivilTime> civil_of(const Json& parts) {
  if (!parts.is_array()) return std::nullopt;
  int64_t fields[] = {1900, 0, 0, 0, 0, 0, 0, 0};
  for (size_t i = 0; i < std::min(parts.size(), std::size(fields)); ++i) {
    if (!parts[i].is_number() || std::isnan(parts[i].number())) return std::nullopt;
    fields[i] = std::clamp<int64_t>(to_integer(parts[i].number()), INT32_MIN, INT32_MAX);
  }
  return CivilTime{fields[0], fields[1] + 1, fields[2], fields[3], fields[4], fields[5]};
}

template <Zone In>
Json break_down(Invocation& call) {
  if (!call.input.is_number())
    return fail(formatted("{}time() requires numeric inputs", In == Zone::Utc ? "gm" : "local"));
  const double seconds = call.input.number();
  constexpr double kFarthest = 6.7e16;  // about where the year stops fitting an int
  if (!(std::fabs(seconds) < kFarthest)) return fail("error converting number of seconds since epoch to datetime");
  charge(3 * price::kAllocation);
  return broken_down(to_civil(call.host.process, to_integer(seconds), In), seconds - std::floor(seconds));
}

Json make_time(Invocation& call) {
  if (!call.input.is_array()) return fail("mktime requires array inputs");
  const std::optional<CivilTime> time = civil_of(call.input);
  if (!time) return fail("mktime requires parsed datetime inputs");
  charge(2 * price::kAllocation);
  return Json(static_cast<double>(from_civil(call.host.process, *time, Zone::Utc)));
}

// The C library calls gmtime's zone GMT, where date says UTC.
String naming_gmt(std::string_view pattern) {
  charge_bytes(pattern.size(), price::kHeavy);
  String result;
  while (!pattern.empty()) {
    const std::string_view piece = pattern.substr(0, pattern[0] == '%' ? 2 : 1);
    result += piece == "%Z" ? "GMT" : piece;
    pattern.remove_prefix(piece.size());
  }
  return result;
}

template <Zone In>
Json format(Invocation& call) {
  constexpr std::string_view kName = In == Zone::Utc ? "strftime/1" : "strflocaltime/1";
  Json parts = call.input.is_number() ? break_down<In>(call) : call.input;
  if (parts.failed()) return parts;
  const std::optional<CivilTime> time = civil_of(parts);
  if (!time) return fail(formatted("{} requires parsed datetime inputs", kName));
  if (!call.a.is_string()) return fail(formatted("{} requires a string format", kName));
  Process& process = call.host.process;
  const Moment moment{call.input.is_number() ? to_integer(call.input.number()) : from_civil(process, *time, In)};
  const String pattern = In == Zone::Utc ? naming_gmt(call.a.text()) : String(call.a.text());
  return Json::from_bytes(format_time(process, pattern, moment, In));
}

Json parse(Invocation& call) {
  if (!call.input.is_string() || !call.a.is_string()) return fail("strptime/1 requires string inputs and arguments");
  std::string_view text = call.input.text();
  const std::optional<CivilTime> time = scan_time(call.host.process, text, call.a.text());
  if (!time || (!text.empty() && !is_space(text[0]))) {
    return fail(formatted(R"(date "{}" does not match format "{}")", call.input.text(), call.a.text()));
  }
  Json parts = broken_down(*time, 0);
  if (!text.empty()) parts.push(Json(text));
  return parts;
}

Json now(Invocation& call) {
  const int64_t microseconds = call.host.process.now() / 1000;
  return Json(static_cast<double>(microseconds) / 1e6);
}

constexpr Native kTimeNatives[] = {
    {"now", 0, now},          {"gmtime", 0, break_down<Zone::Utc>}, {"localtime", 0, break_down<Zone::Local>},
    {"mktime", 0, make_time}, {"strftime", 1, format<Zone::Utc>},   {"strflocaltime", 1, format<Zone::Local>},
    {"strptime", 1, parse},
};

}  // namespace

std::span<const Native> time_natives() { return kTimeNatives; }

}  // namespace fuelsh::jq
