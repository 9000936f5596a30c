// Comparison and arithmetic. Whatever can go wrong gives a Json::failure.
#pragma once

#include "builtins/jq/json.h"

namespace fuelsh::jq {

enum class Operator : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  Modulo,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
};

Json fail(std::string_view message);
// "TYPE (VALUE)", as messages name a value.
String describe(const Json& value);
Json type_error(const Json& value, std::string_view complaint);
Json type_error(const Json& left, const Json& right, std::string_view complaint);
Json cannot_iterate(const Json& value);
Json cannot_be_key(const Json& value);

bool equal(const Json& left, const Json& right);
int compare(const Json& left, const Json& right);
// The positions of `keys` in the order of a stable sort.
Vector<uint32_t> sorted_order(std::span<const Json> keys);
Json sorted_array(const Json& array, const Json& keys);
Json unsorted_keys(const Json& container);
Json sorted_keys(const Json& object);

Json add(Json left, const Json& right);
Json apply(Operator op, Json left, const Json& right);
Json negate(const Json& value);
// In characters.
size_t string_length(std::string_view text);
Json split_string(std::string_view text, std::string_view separator);

}  // namespace fuelsh::jq
