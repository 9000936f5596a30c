#include "host/batch/limits.h"

#include <charconv>
#include <ctime>

#include "runtime/base/read_float.h"
#include "runtime/base/text.h"

namespace fuelsh {

uint64_t parse_limit(std::string_view text, LimitInfo::Unit unit) {
  if (text == "unlimited") return kNoLimit;
  const char* end = text.data() + text.size();
  double amount = 0;
  const auto [stop, error] = read_float(text.data(), end, amount);
  const size_t power = stop == end ? 0 : stop + 1 == end ? std::string_view("kmg").find(to_lower(*stop)) + 1 : 0;
  const bool in_seconds = unit == LimitInfo::Unit::Seconds;
  double scaled = amount * (in_seconds ? 1e9 : 1);
  for (size_t step = 0; step < power; ++step) scaled *= unit == LimitInfo::Unit::Size ? 1024 : 1000;
  if (error != std::errc() || (stop != end && power == 0) || !(amount >= 0) ||
      (!in_seconds && power == 0 && scaled < 0x1p63 && scaled != static_cast<double>(static_cast<int64_t>(scaled)))) {
    throw Error("'" + std::string(text.substr(0, 40)) + "' is not " +
                (in_seconds ? "a number of seconds" : "a whole number") + " (k, M or G may follow) or 'unlimited'");
  }
  return scaled >= 0x1p63 ? kNoLimit : static_cast<uint64_t>(scaled);
}

int64_t parse_epoch(std::string_view text) {
  constexpr int64_t kLatest = 9'000'000'000;
  std::optional<int64_t> seconds = parse_integer(text);
  const std::string date(text);
  for (const char* format : {"%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d"}) {
    tm parts{};
    const char* end = seconds ? nullptr : strptime(date.c_str(), format, &parts);
    if (end != nullptr && *end == '\0') seconds = timegm(&parts);
  }
  if (!seconds || *seconds < 0 || *seconds > kLatest) {
    throw Error("'" + date.substr(0, 40) + "' is not a time from 1970 to 2255, in seconds or as 2026-01-01T00:00:00Z");
  }
  return *seconds * 1'000'000'000;
}

uint64_t parse_seed(std::string_view text) {
  uint64_t seed = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error != std::errc() || stop != text.data() + text.size()) {
    throw Error("'" + std::string(text.substr(0, 40)) + "' is not a whole number from 0 to 2^64 - 1");
  }
  return seed;
}

Sh parse_sh(std::string_view text) {
  if (text != "bash" && text != "dash") throw Error("expected bash or dash");
  return text == "dash" ? Sh::Dash : Sh::Bash;
}

}  // namespace fuelsh
