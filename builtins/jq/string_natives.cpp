#include <algorithm>
#include <cmath>

#include "builtins/jq/json_printer.h"
#include "builtins/jq/json_reader.h"
#include "builtins/jq/natives.h"
#include "builtins/jq/number.h"
#include "runtime/base/unicode.h"

namespace fuelsh::jq {
namespace {

constexpr std::string_view kNotExplodable = "explode input must be a string";

bool both_strings(const Invocation& call) { return call.input.is_string() && call.a.is_string(); }

Json to_number(Invocation& call) {
  if (call.input.is_number()) return call.input;
  const Json number = call.input.is_string() ? parse_number(call.input.text()) : Json::nothing();
  return number.is_nothing() ? type_error(call.input, "cannot be parsed as a number") : number;
}

Json to_boolean(Invocation& call) {
  if (call.input.is_boolean()) return call.input;
  const std::string_view text = call.input.is_string() ? call.input.text() : "";
  if (text == "true" || text == "false") return Json::boolean(text == "true");
  return type_error(call.input, "cannot be parsed as a boolean");
}

Json from_json(Invocation& call) {
  return call.input.is_string() ? parse_json(call.input.text()) : type_error(call.input, "only strings can be parsed");
}

Json byte_length(Invocation& call) {
  if (!call.input.is_string()) return type_error(call.input, "only strings have UTF-8 byte length");
  return Json::count(call.input.text().size());
}

template <bool AtStart>
Json has_affix(Invocation& call) {
  if (!both_strings(call)) return fail(formatted("{}swith() requires string inputs", AtStart ? "start" : "end"));
  charge_bytes(call.a.text().size(), price::kCopy);
  const std::string_view text = call.input.text();
  return Json::boolean(AtStart ? text.starts_with(call.a.text()) : text.ends_with(call.a.text()));
}

template <bool AtStart>
Json remove_affix(Invocation& call) {
  Json found = has_affix<AtStart>(call);
  if (found.failed()) return found;
  if (!found.truthy()) return call.input;
  const size_t size = call.a.text().size();
  return Json(call.input.text().substr(AtStart ? size : 0, call.input.text().size() - size));
}

// Unicode's White_Space property.
bool is_white(std::string_view text) {
  charge(2 * price::kStep);
  const char32_t code = decode_utf8(text).code;
  return code == 0x85 || code == 0xA0 || code == 0x2007 || code == 0x202F || in_class(code, CharClass::Space);
}

template <bool Start, bool End>
Json trim(Invocation& call) {
  if (!call.input.is_string()) return fail("trim input must be a string");
  std::string_view text = call.input.text();
  while (Start && !text.empty() && is_white(text)) text.remove_prefix(decode_utf8(text).length);
  while (End && !text.empty() && is_white(text.substr(previous_character(text, text.size())))) {
    text = text.substr(0, previous_character(text, text.size()));
  }
  return Json(text);
}

template <char (*Convert)(char)>
Json change_case(Invocation& call) {
  if (!call.input.is_string()) return fail(kNotExplodable);
  charge_bytes(call.input.text().size(), price::kByteLoop);
  String text(call.input.text());
  std::ranges::transform(text, text.begin(), Convert);
  return Json(text);
}

Json explode(Invocation& call) {
  if (!call.input.is_string()) return fail(kNotExplodable);
  std::string_view text = call.input.text();
  charge_bytes(text.size(), price::kHeavy);
  Json codes = Json::array(count_characters(text));
  while (!text.empty()) {
    const Character character = decode_utf8(text);
    codes.push(Json::count(character.code));
    text.remove_prefix(character.length);
  }
  return codes;
}

Json implode(Invocation& call) {
  if (!call.input.is_array()) return fail("implode input must be an array");
  charge(static_cast<int64_t>(call.input.size()) * price::kItem);
  String text;
  for (const Json& item : call.input.items()) {
    if (!item.is_number() || std::isnan(item.number())) {
      return type_error(item, "can't be imploded, unicode codepoint needs to be numeric");
    }
    const int64_t code = to_integer(item.number());
    const bool valid = code >= 0 && code < kInvalidByte && (code < 0xD800 || code > 0xDFFF);
    append_utf8(text, valid ? static_cast<char32_t>(code) : 0xFFFD);
  }
  return Json(text);
}

Json split(Invocation& call) {
  if (!both_strings(call)) return fail("split input and separator must be strings");
  return split_string(call.input.text(), call.a.text());
}

Json join(Invocation& call) {
  if (!call.input.is_container()) return cannot_iterate(call.input);
  Json text("");
  for (size_t i = 0; i < call.input.size() && !text.failed(); ++i) {
    charge(2 * price::kItem);
    const Json& item = call.input.element(i);
    if (i > 0) text = add(std::move(text), call.a);
    if (!text.failed()) text = add(std::move(text), item.is_number() || item.is_boolean() ? to_text(item) : item);
  }
  return text;
}

Json string_indices(Invocation& call) {
  if (!call.input.is_string()) return type_error(call.input, "cannot be searched, as it is not a string");
  if (!call.a.is_string()) return type_error(call.a, "is not a string");
  const std::string_view text = call.input.text();
  const std::string_view wanted = call.a.text();
  charge_bytes(text.size(), price::kByteLoop);
  Json positions = Json::array();
  size_t counted = 0;
  size_t characters = 0;
  for (size_t at = 0; !wanted.empty() && (at = find_text(text, wanted, at)) != kNowhere; ++at) {
    charge(2 * price::kItem + static_cast<int64_t>(wanted.size()));
    characters += count_characters(text.substr(counted, at - counted));
    counted = at;
    positions.push(Json::count(characters));
  }
  return positions;
}

constexpr Native kStringNatives[] = {
    {"tostring", 0, [](Invocation& call) { return to_text(call.input); }},
    {"tojson", 0, [](Invocation& call) { return Json(to_json(call.input)); }},
    {"format", 1, [](Invocation& call) { return apply_format(call.input, call.a); }},
    {"fromjson", 0, from_json},
    {"tonumber", 0, to_number},
    {"toboolean", 0, to_boolean},
    {"utf8bytelength", 0, byte_length},
    {"startswith", 1, has_affix<true>},
    {"endswith", 1, has_affix<false>},
    {"ltrimstr", 1, remove_affix<true>},
    {"rtrimstr", 1, remove_affix<false>},
    {"trim", 0, trim<true, true>},
    {"ltrim", 0, trim<true, false>},
    {"rtrim", 0, trim<false, true>},
    {"ascii_downcase", 0, change_case<to_lower>},
    {"ascii_upcase", 0, change_case<to_upper>},
    {"explode", 0, explode},
    {"implode", 0, implode},
    {"split", 1, split},
    {"join", 1, join},
    {"_strindices", 1, string_indices},
};

}  // namespace

Json to_text(const Json& value) {
  owe(price::kAllocation);
  if (value.is_number()) return Json(NumberText(value).view());
  return value.is_string() ? value : Json(to_json(value));
}

std::span<const Native> string_natives() { return kStringNatives; }

}  // namespace fuelsh::jq
