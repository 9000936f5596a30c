// The header fields of a request or a response, in order. Names compare without regard to case.
#pragma once

#include <optional>

#include "runtime/base/text.h"

namespace fuelsh::net {

struct Header {
  String name;
  String value;
};

class Headers : public Vector<Header> {
 public:
  // The first of that name.
  std::optional<std::string_view> find(std::string_view name) const;
  void add(std::string_view name, std::string_view value);
  void add_if_missing(std::string_view name, std::string_view value);
  void remove(std::string_view name);
  // In place of the first of that name, or at the end.
  void set(std::string_view name, std::string_view value);
  // "Name: value\r\n" for each.
  String lines() const;
};

bool same_name(std::string_view a, std::string_view b);
// What a method or a header's name must be.
bool is_token(std::string_view text);
// False if it could end its line, and so start another.
bool is_header_value(std::string_view text);

}  // namespace fuelsh::net
