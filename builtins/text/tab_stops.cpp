#include "builtins/text/tab_stops.h"

#include <algorithm>

#include "builtins/support/sizes.h"
#include "builtins/text/common.h"

namespace fuelsh {

bool TabStops::add(Process& process, std::string_view list) {
  for (size_t at = 0; at < list.size() && process.status() == 0;) {
    charge(price::kItem);
    std::string_view item = list.substr(at, list.find_first_of(", \t", at) - at);
    at += item.size() + 1;
    if (item.empty()) continue;
    const size_t marks = std::min(item.find_first_not_of("/+"), item.size());
    const char mark = marks == 0 ? ' ' : contains(item.substr(0, marks), '/') ? '/' : '+';
    item.remove_prefix(marks);
    const uint64_t stop = parse_count(item).value_or(0);
    if (const size_t bad = item.find_first_not_of("0123456789"); bad != kNowhere)
      process.fail("tab size contains invalid character(s): {}", quoted(process, item.substr(bad)));
    else if (!item.empty() && !parse_unsigned(item)) process.fail("tab stop is too large {}", quoted(process, item));
    else if (multiple_ != 0 || increment_ != 0)
      process.fail("'{}' specifier only allowed with the last value", multiple_ != 0 ? '/' : '+');
    else if (mark == '/') multiple_ = stop;
    else if (mark == '+') increment_ = stop;
    else if (stop == 0) process.fail("tab size cannot be 0");
    else if (!stops_.empty() && stop <= stops_.back()) process.fail("tab sizes must be ascending");
    else stops_.push_back(stop);
  }
  return process.status() == 0;
}

uint64_t TabStops::after(uint64_t column) const {
  owe(price::kItem);
  const auto next = std::upper_bound(stops_.begin(), stops_.end(), column);
  if (next != stops_.end()) return *next;
  const uint64_t last = stops_.empty() ? 0 : stops_.back();
  if (increment_ != 0) return column + increment_ - (column - last) % increment_;
  if (multiple_ == 0 && stops_.size() > 1) return 0;
  const uint64_t size = multiple_ != 0 ? multiple_ : last != 0 ? last : 8;
  return column + size - column % size;
}

}  // namespace fuelsh
