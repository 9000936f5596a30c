// What `expect` may ask of a text: of stdout, of stderr or of a file's contents. docs/batch.md has the forms.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fuelsh {

class Kernel;

struct ExpectedText {
  enum class Kind : uint8_t { Text, Pattern, Json, JsonLines };

  // Whether the comparison is more than one of bytes, and so needs a meter.
  bool is_loose() const { return kind != Kind::Text || ignore_trailing_space || ignore_line_order; }

  std::string text;  // or the pattern, or the JSON as it was written
  Kind kind = Kind::Text;
  bool ignore_trailing_space = false;
  bool ignore_line_order = false;
};

struct TextDifference {
  // As further members of a JSON object, each after a comma.
  std::string members() const;

  std::string expected;  // these two are JSON, and show only the part that differs
  std::string actual;
  size_t line = 0;  // 0 if it is at no one place
  size_t column = 0;
  std::string at = {};  // in JSON, as jq writes a path
};

// Each gives nothing if the text is as expected.
std::optional<TextDifference> compare_bytes(std::string_view expected, std::string_view actual);
// Throws Error if a pattern is not valid.
std::optional<TextDifference> compare(const ExpectedText& expected, std::string_view actual, Kernel& kernel);
// With `several`, `actual` is any number of values, and `expected` an array of them.
std::optional<TextDifference> compare_json(std::string_view expected, std::string_view actual, bool several);

std::string json_string(std::string_view text);
// The same, cut to a few lines' length.
std::string json_excerpt(std::string_view text);

}  // namespace fuelsh
