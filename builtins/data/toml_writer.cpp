#include <algorithm>
#include <cmath>

#include "builtins/data/formats.h"
#include "builtins/jq/json_printer.h"
#include "builtins/jq/operators.h"
#include "runtime/base/recursion.h"

namespace fuelsh::data {
namespace {

using jq::Json;

String key_text(const Json& key) {
  charge(price::kAllocation + static_cast<int64_t>(key.text().size()));
  const bool bare = std::ranges::all_of(key.text(), [](char c) { return is_name_char(c) || c == '-'; });
  return bare && !key.text().empty() ? String(key.text()) : jq::to_json(key);
}

bool is_table_array(const Json& value) {
  if (value.is_array()) charge(static_cast<int64_t>(value.size()));
  return value.is_array() && value.size() > 0 && std::ranges::all_of(value.items(), &Json::is_object);
}

String scalar_text(const Json& value) {
  if (!value.is_number()) return jq::to_json(value);
  const double number = value.number();
  if (std::isnan(number)) return "nan";
  if (std::isinf(number)) return number < 0 ? "-inf" : "inf";
  String text = jq::to_json(value);
  // TOML's integers have 64 bits. One that was given digit for digit keeps them all the same.
  if (!value.is_literal() && std::abs(number) >= 0x1p63 && !contains(text, 'e')) text += ".0";
  return text;
}

// False on a null in an array, which TOML cannot hold.
bool write_inline(String& out, const Json& value) {
  charge(price::kAllocation);
  if (!value.is_container()) {
    out += scalar_text(value);
    return !value.is_null();
  }
  out += value.is_array() ? "[" : "{";
  for (size_t i = 0; i < value.size(); ++i) {
    out += value.is_array() || i == 0 ? " " : ", ";
    if (value.is_object()) out.append(key_text(value.members()[i].key)).append(" = ");
    if (!descend([&] { return write_inline(out, value.element(i)); })) return false;
    if (value.is_array()) out += ',';
  }
  out += value.is_array() ? "]" : " }";
  return true;
}

bool is_section(const Json& value) { return value.is_object() || is_table_array(value); }

// Members that are null are left out.
bool write_table(String& out, const Json& table, const String& name, bool in_array) {
  charge(2 * price::kAllocation + static_cast<int64_t>(name.size()));
  const bool implied = table.size() > 0 && std::ranges::all_of(table.members(), is_section, &jq::Member::value);
  if (!name.empty() && (in_array || !implied)) {
    append_format(out, "{0}{1}{2}{3}\n", out.empty() ? "" : "\n", in_array ? "[[" : "[", name, in_array ? "]]" : "]");
  }
  for (const auto& [key, value] : table.members()) {
    charge(price::kItem);
    if (value.is_null() || is_section(value)) continue;
    if (!write_inline(out.append(key_text(key)).append(" = "), value)) return false;
    out += '\n';
  }
  for (const jq::Member& member : table.members()) {
    if (!is_section(member.value)) continue;
    const String inner = name + (name.empty() ? "" : ".") + key_text(member.key);
    for (const Json& item : member.value.is_array() ? member.value.items() : std::span(&member.value, 1)) {
      if (!descend([&] { return write_table(out, item, inner, member.value.is_array()); })) return false;
    }
  }
  return true;
}

}  // namespace

Json write_toml(String& out, const Json& document) {
  if (!document.is_object()) return jq::type_error(document, "cannot be written as TOML, which needs an object");
  return write_table(out, document, "", false) ? Json() : jq::fail("null cannot be written as TOML");
}

}  // namespace fuelsh::data
