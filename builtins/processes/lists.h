// The lists that ps, pgrep and pidof select by.
#pragma once

#include <algorithm>

#include "builtins/support/utility.h"

namespace fuelsh {

inline constexpr std::string_view kProcps = "procps 4.0";

// The pieces between commas or blanks.
inline Vector<std::string_view> listed_items(std::string_view text) {
  Vector<std::string_view> items;
  charge_bytes(text.size(), price::kHeavy);
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find_first_of(", \t", start), text.size());
    if (end > start) items.push_back(text.substr(start, end - start));
  }
  return items;
}

template <class T, class Item>
bool is_listed(const Vector<T>& list, const Item& item) {
  charge(price::kStep * std::ssize(list));
  return std::ranges::find(list, item) != list.end();
}

}  // namespace fuelsh
