// @csv, @base64 and the other formats.
#include <cmath>

#include "builtins/jq/json_printer.h"
#include "builtins/jq/natives.h"
#include "runtime/base/base64.h"
#include "runtime/base/unicode.h"

namespace fuelsh::jq {
namespace {

// Each byte of `special` is written as the replacement at its position.
struct Escapes {
  std::string_view special;
  std::string_view replacements[6];
};

using namespace std::string_view_literals;
constexpr Escapes kHtml{"\0<>&'\""sv, {"\\0", "&lt;", "&gt;", "&amp;", "&apos;", "&quot;"}};
constexpr Escapes kCsv{"\0\""sv, {"\\0", "\"\""}};
constexpr Escapes kTsv{"\0\t\r\n\\"sv, {"\\0", "\\t", "\\r", "\\n", "\\\\"}};
constexpr Escapes kShell{"\0'"sv, {"\\0", "'\\''"}};

void append_escaped(String& out, std::string_view text, const Escapes& escapes) {
  charge_bytes(text.size(), price::kHeavy);
  uint64_t maybe = 0;
  for (const char c : escapes.special) maybe |= uint64_t{1} << (c & 63);
  for (const char c : text) {
    const size_t found = (maybe >> (c & 63) & 1) != 0 ? escapes.special.find(c) : kNowhere;
    if (found == kNowhere) out += c;
    else out += escapes.replacements[found];
  }
}

Json row(const Json& fields, char separator, std::string_view quote, const Escapes& escapes) {
  const bool shell = &escapes == &kShell;
  String out;
  for (size_t i = 0; i < fields.size(); ++i) {
    charge(2 * price::kItem);
    const Json& field = fields[i];
    if (i > 0) out += separator;
    if (field.is_container())
      return type_error(field, shell ? "can not be escaped for shell" : "is not valid in a csv row");
    if (field.is_string()) {
      append_escaped(out += quote, field.text(), escapes);
      out += quote;
    } else if (shell || !(field.is_null() || (field.is_number() && std::isnan(field.number())))) {
      out += to_text(field).text();
    }
  }
  return Json(out);
}

Json html(const Json& string) {
  String out;
  append_escaped(out, string.text(), kHtml);
  return Json(out);
}

Json encode_uri(const Json& string) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  String out;
  for (const char c : string.text()) {
    if (is_name_char(c) || c == '-' || c == '.' || c == '~') out += c;
    else out.append({'%', kHex[c >> 4 & 15], kHex[c & 15]});
  }
  return Json(out);
}

Json decode_uri(const Json& string) {
  const std::string_view text = string.text();
  String out;
  size_t at = 0;
  for (; at < text.size(); ++at) {
    if (text[at] != '%') {
      out += text[at];
      continue;
    }
    if (at + 2 >= text.size() || hex_value(text[at + 1]) < 0 || hex_value(text[at + 2]) < 0) break;
    out += static_cast<char>(hex_value(text[at + 1]) * 16 + hex_value(text[at + 2]));
    at += 2;
  }
  return at == text.size() && is_valid_utf8(out) ? Json(out) : type_error(string, "is not a valid uri encoding");
}

Json to_base64(const Json& string) {
  String out(base64_size(string.text().size()), '\0');
  encode_base64(string.text(), out.data());
  return Json(out);
}

Json from_base64(const Json& string) {
  const std::string_view text = string.text();
  String out(base64_decoded_room(text.size()), '\0');
  const Base64Decoded decoded = decode_base64(text, out.data());
  if (decoded.read < text.size() && text[decoded.read] != '=') return type_error(string, "is not valid base64 data");
  if (decoded.cut_short()) return type_error(string, "trailing base64 byte found");
  out.resize(decoded.written);
  return Json::from_bytes(out);
}

constexpr std::pair<std::string_view, Json (*)(const Json&)> kTextFormats[] = {
    {"html", html}, {"uri", encode_uri}, {"urid", decode_uri}, {"base64", to_base64}, {"base64d", from_base64},
};

}  // namespace

Json apply_format(const Json& value, const Json& name) {
  if (!name.is_string()) return type_error(name, "is not a valid format");
  const std::string_view format = name.text();
  if (format == "text") return to_text(value);
  if (format == "json") return Json(to_json(value));
  if (format == "sh") return row(value.is_array() ? value : Json::array_of({value}), ' ', "'", kShell);
  if (format == "csv" || format == "tsv") {
    if (!value.is_array()) return type_error(value, formatted("cannot be {}-formatted, only array", format));
    return format == "csv" ? row(value, ',', "\"", kCsv) : row(value, '\t', "", kTsv);
  }
  for (const auto& [known, convert] : kTextFormats) {
    if (format != known) continue;
    const Json string = to_text(value);
    charge_bytes(string.text().size(), price::kHeavy);
    return convert(string);
  }
  return fail(formatted("{} is not a valid format", format));
}

}  // namespace fuelsh::jq
