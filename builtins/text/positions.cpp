#include "builtins/text/positions.h"

#include <algorithm>

#include "builtins/support/sizes.h"
#include "builtins/text/common.h"

namespace fuelsh {
namespace {

// Gives a message if `item` is not N, N-, -M or N-M.
String parse_range(Process& process, std::string_view item, bool fields, PositionRange& range) {
  const size_t dash = item.find('-');
  if (dash != item.rfind('-')) return fields ? "invalid field range" : "invalid byte or character range";
  if (const size_t bad = item.find_first_not_of("0123456789-"); bad != kNowhere) {
    return formatted("invalid {} {}", fields ? "field value" : "byte/character position",
                     quoted(process, item.substr(bad)));
  }
  for (const std::string_view number : {item.substr(0, dash), item.substr(dash + 1)}) {
    if (!number.empty() && parse_unsigned(number).value_or(UINT64_MAX) == UINT64_MAX)
      return formatted("{} {} is too large", fields ? "field number" : "byte/character offset",
                       quoted(process, number));
  }
  range.first = dash == 0 ? 1 : parse_count(item.substr(0, dash)).value_or(0);
  range.last = dash == kNowhere ? range.first : parse_count(item.substr(dash + 1)).value_or(PositionRange::kOpen);
  if (range.first == 0) return formatted("{} are numbered from 1", fields ? "fields" : "byte/character positions");
  return range.last < range.first ? "invalid decreasing range" : "";
}

}  // namespace

std::optional<Positions> parse_positions(Process& process, std::string_view list, bool fields, bool dash_is_all) {
  Positions positions;
  for (size_t at = 0; at <= list.size();) {
    charge(6 * price::kItem);  // with its share of the sort
    const size_t end = std::min(list.find_first_of(", \t", at), list.size());
    const std::string_view item = list.substr(at, end - at);
    const String problem = item == "-" && !dash_is_all ? "invalid range with no endpoint: -"
                                                       : parse_range(process, item, fields, positions.emplace_back());
    if (!problem.empty()) {
      usage_error(process, problem);
      return std::nullopt;
    }
    at = end + 1;
  }
  std::sort(positions.begin(), positions.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  size_t kept = 0;
  for (const PositionRange range : positions) {
    if (range.first > positions[kept].last) positions[++kept] = range;
    else positions[kept].last = std::max(positions[kept].last, range.last);
  }
  positions.resize(kept + 1);
  return positions;
}

Positions complement_of(const Positions& positions) {
  Positions others;
  uint64_t next = 1;
  for (const PositionRange& range : positions) {
    if (range.first > next) others.push_back({next, range.first - 1});
    if (range.last == PositionRange::kOpen) return others;
    next = range.last + 1;
  }
  others.push_back({next, PositionRange::kOpen});
  return others;
}

}  // namespace fuelsh
