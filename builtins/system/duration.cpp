#include "builtins/system/duration.h"

#include <charconv>
#include <cmath>

#include "runtime/base/read_float.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

constexpr std::string_view kUnits = "smhd";
constexpr double kUnitSeconds[] = {1, 60, 3600, 86400};

}  // namespace

std::optional<Nanoseconds> parse_duration(std::string_view text) {
  charge_bytes(text.size(), price::kHeavy);
  while (!text.empty() && is_space(text[0])) text.remove_prefix(1);
  if (text.starts_with('+')) text.remove_prefix(1);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  if (hex) text.remove_prefix(2);
  double count = 0;
  const auto [end, error] = read_float(text.data(), text.data() + text.size(), count,
                                       hex ? std::chars_format::hex : std::chars_format::general);
  if (error == std::errc::result_out_of_range) count = text.starts_with('-') ? -1 : contains(text, '-') ? 0 : HUGE_VAL;
  const std::string_view suffix(end, text.data() + text.size());
  if (error == std::errc::invalid_argument || !(count >= 0) || suffix.size() > 1 || kUnits.find(suffix) == kNowhere)
    return std::nullopt;
  const double nanoseconds = std::ceil(count * kUnitSeconds[kUnits.find(suffix)] * kSecond);
  return nanoseconds >= static_cast<double>(kNever) ? kNever : static_cast<Nanoseconds>(nanoseconds);
}

}  // namespace fuelsh
