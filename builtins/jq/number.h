// Numbers as text. One that a double would not print back keeps its digits, in canonical form.
#pragma once

#include "builtins/jq/json.h"

namespace fuelsh::jq {

// Json::nothing() if the text is no number.
Json parse_number(std::string_view text);

class NumberText {
 public:
  explicit NumberText(const Json& number);
  NumberText(const NumberText&) = delete;
  NumberText& operator=(const NumberText&) = delete;
  std::string_view view() const { return view_; }

 private:
  char buffer_[48];
  std::string_view view_;
};

Json negate_number(const Json& number);
Json absolute_number(const Json& number);
// Exact, for two numbers whose doubles are equal.
int compare_literals(const Json& left, const Json& right);
// Rounds towards zero and saturates; NaN gives 0.
int64_t to_integer(double number);

}  // namespace fuelsh::jq
