// YAML and TOML as jq values. A reader gives an array of documents; each may give a failure instead.
#pragma once

#include "builtins/jq/json.h"

namespace fuelsh::data {

// Nesting past this is refused.
inline constexpr size_t kMaxNesting = 1000;

jq::Json read_yaml(std::string_view text);
jq::Json read_toml(std::string_view text);
// What a scalar without quotes means, in YAML 1.2's core schema.
jq::Json resolve_yaml_scalar(std::string_view text);
// Json::nothing() unless all of the text is digits of that base.
jq::Json parse_in_base(std::string_view digits, int base);
// A whole one keeps its ".0", so that it is written back as a float.
jq::Json as_float(double number);

struct YamlStyle {
  size_t width = 80;
  bool indentless_lists = false;
  bool version_1_2 = false;
};

// Gives true if the stream needs "..." should it end here.
bool write_yaml(String& out, const jq::Json& document, const YamlStyle& style, bool first);
// Gives null or a failure.
jq::Json write_toml(String& out, const jq::Json& document);

}  // namespace fuelsh::data
