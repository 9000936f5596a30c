#include "runtime/net/headers.h"

#include <algorithm>

#include "runtime/base/format.h"

namespace fuelsh::net {

std::optional<std::string_view> Headers::find(std::string_view name) const {
  for (const Header& header : *this) {
    if (same_name(header.name, name)) return header.value;
  }
  return std::nullopt;
}

void Headers::add(std::string_view name, std::string_view value) {
  charge(price::kAllocation + current_meter->fuel_for(name.size() + value.size(), price::kCopy));
  push_back({String(name), String(value)});
}

void Headers::add_if_missing(std::string_view name, std::string_view value) {
  if (!find(name)) add(name, value);
}

void Headers::remove(std::string_view name) {
  std::erase_if(*this, [&](const Header& header) { return same_name(header.name, name); });
}

void Headers::set(std::string_view name, std::string_view value) {
  const auto found = std::ranges::find_if(*this, [&](const Header& header) { return same_name(header.name, name); });
  if (found == end()) add(name, value);
  else *found = {String(name), String(value)};
}

String Headers::lines() const {
  String text;
  for (const Header& header : *this) {
    charge(price::kItem + current_meter->fuel_for(header.name.size() + header.value.size(), price::kCopy));
    append_format(text, "{}: {}\r\n", header.name, header.value);
  }
  return text;
}

bool same_name(std::string_view a, std::string_view b) {
  charge(price::kStep + current_meter->fuel_for(a.size() == b.size() ? a.size() : 0, price::kByteLoop));
  return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

bool is_token(std::string_view text) {
  charge_bytes(text.size(), price::kByteLoop);
  return !text.empty() &&
         std::ranges::all_of(text, [](char c) { return is_alnum(c) || contains("!#$%&'*+-.^_`|~", c); });
}

bool is_header_value(std::string_view text) {
  charge_bytes(text.size(), price::kByteLoop);
  return std::ranges::none_of(text, [](char c) { return c == '\r' || c == '\n' || c == '\0'; });
}

}  // namespace fuelsh::net
