// Block-style YAML, laid out as Debian's yq does.
#include <algorithm>
#include <cmath>

#include "builtins/data/formats.h"
#include "builtins/jq/json_printer.h"
#include "builtins/jq/number.h"
#include "runtime/base/recursion.h"
#include "runtime/base/unicode.h"

namespace fuelsh::data {
namespace {

using jq::Json;

bool only(std::string_view text, std::string_view allowed) { return text.find_first_not_of(allowed) == kNowhere; }

// 2001-12-14, or 2001-1-2 with a time. This also takes in some text that only resembles one.
bool is_timestamp(std::string_view text) {
  if (text.size() < 10 || text[4] != '-' || !all_digits(text.substr(0, 4)) || !is_digit(text[5])) return false;
  return (text[6] == '-' || text[7] == '-') && only(text, "0123456789-:.+TtZ ");
}

// Digits, with any underscores, a point and an exponent, or in base 60, as in 1:30:00.
bool is_decimal_in_1_1(std::string_view body) {
  const size_t mark = body.find_first_of("eE");
  if (mark != kNowhere) {
    const std::string_view exponent = body.substr(mark + 1);
    if (exponent.size() < 2 || !contains("+-", exponent[0]) || !all_digits(exponent.substr(1))) return false;
    body = body.substr(0, mark);
  }
  if (body.empty() || body == "." || body[0] == '_' || body[0] == ':') return false;
  if (!only(body, "0123456789_:.") || std::ranges::count(body, '.') > 1) return false;
  for (size_t at = 0; (at = body.find(':', at)) != kNowhere; ++at) {
    const std::string_view part = body.substr(at + 1, body.find_first_of(":.", at + 1) - at - 1);
    if (part.empty() || part.size() > 2 || (part.size() == 2 && part[0] > '5') || body.find('.') < at) return false;
  }
  return true;
}

// Whether YAML 1.1 would read a string without quotes as something else, where 1.2 would not.
bool is_special_in_1_1(std::string_view text) {
  static constexpr std::string_view kWords[] = {"yes", "Yes", "YES", "no",  "No",  "NO", "on",
                                                "On",  "ON",  "off", "Off", "OFF", "="};
  if (std::ranges::find(kWords, text) != std::end(kWords) || is_timestamp(text)) return true;
  const std::string_view body = text.substr(contains("+-", text[0]) ? 1 : 0);
  if (body.size() > 2 && body.starts_with("0b")) return only(body.substr(2), "01_");
  if (body.size() > 2 && body.starts_with("0x")) return only(body.substr(2), "0123456789abcdefABCDEF_");
  return is_decimal_in_1_1(body);
}

bool looks_like_syntax(std::string_view text) {
  if (text == "<<" || text.starts_with("---") || text.starts_with("...") || contains("#,[]{}&*!|>'\"%@` ", text[0]))
    return true;
  if (contains("?-", text[0]) && (text.size() == 1 || text[1] == ' ')) return true;
  return contains(": ", text.back()) || text.find(": ") != kNowhere || text.find(" #") != kNowhere ||
         contains(text, '\n');
}

bool is_unprintable(char32_t code) {
  return (code < ' ' && code != '\n') || (code >= 0x7F && code < 0xA0) || code == 0x2028 || code == 0x2029 ||
         code == 0xFEFF || code == 0xFFFE || code == 0xFFFF;
}

bool needs_escapes(std::string_view text) {
  if (text.find(" \n") != kNowhere || text.find("\n ") != kNowhere) return true;
  for (; !text.empty(); text.remove_prefix(decode_utf8(text).length)) {
    if (is_unprintable(decode_utf8(text).code)) return true;
  }
  return false;
}

bool is_block(const Json& value) { return value.is_container() && value.size() > 0; }

class Emitter {
 public:
  Emitter(String& out, const YamlStyle& style) : out_(out), style_(style) {}

  void write(std::string_view text) {
    out_ += text;
    column_ += count_characters(text);
  }

  // Gives true if it wrote a scalar without quotes.
  bool node(const Json& value, size_t indent) {
    charge(3 * price::kAllocation);
    if (is_block(value)) descend([&] { block(value, indent); });
    else if (value.is_string()) return string(value.text(), std::max<size_t>(indent, 2), true);
    else if (value.is_number()) number(value);
    else write(jq::to_json(value));
    return !value.is_container();
  }

 private:
  void new_line(size_t indent) {
    charge_bytes(indent, price::kScan);
    out_.append(1, '\n').append(indent, ' ');
    column_ = indent;
  }

  void block(const Json& container, size_t indent) {
    for (size_t i = 0; i < container.size(); ++i) {
      if (i > 0) new_line(indent);
      const Json& value = container.element(i);
      size_t inner = indent + 2;
      if (container.is_array()) {
        write("- ");
      } else {
        key(container.members()[i].key.text(), indent);
        if (value.is_array() && style_.indentless_lists) inner = indent;
        if (is_block(value)) new_line(inner);
        else write(" ");
      }
      node(value, inner);
    }
  }

  void key(std::string_view text, size_t indent) {
    constexpr size_t kLongestSimpleKey = 122;
    const bool simple = !text.empty() && text.size() <= kLongestSimpleKey && !contains(text, '\n');
    if (!simple) write("? ");
    string(text, indent + 2, !simple);
    if (!simple) new_line(indent);
    write(":");
  }

  // A float needs a point to be read as one.
  void number(const Json& value) {
    if (std::isnan(value.number())) return write(".nan");
    if (std::isinf(value.number())) return write(value.number() < 0 ? "-.inf" : ".inf");
    String text(jq::NumberText(value).view());
    if (contains(text, 'E')) text = jq::NumberText(Json(value.number())).view();
    if (contains(text, 'e') && !contains(text, '.')) text.insert(text.find('e'), ".0");
    write(text);
  }

  bool string(std::string_view text, size_t indent, bool may_fold) {
    charge_bytes(text.size(), price::kCompile);
    if (needs_escapes(text)) {
      escaped(text);
      return false;
    }
    const bool plain = resolve_yaml_scalar(text).is_string() && !looks_like_syntax(text) &&
                       (style_.version_1_2 || !is_special_in_1_1(text));
    if (!plain) write("'");
    for (size_t i = 0; i < text.size(); ++i) {
      const char next = i + 1 < text.size() ? text[i + 1] : ' ';
      if (text[i] == '\n') {
        if (i == 0 || text[i - 1] != '\n') out_ += '\n';
        new_line(next == '\n' ? 0 : indent);
      } else if (text[i] == ' ' && may_fold && column_ > style_.width && i > 0 && text[i - 1] != ' ' && next != ' ') {
        new_line(indent);
      } else {
        write(text[i] == '\'' && !plain ? "''" : text.substr(i, 1));
        if ((text[i] & 0xC0) == 0x80) --column_;
      }
    }
    if (!plain) write("'");
    return plain;
  }

  void escaped(std::string_view text) {
    constexpr std::string_view kBytes("\0\a\b\t\n\v\f\r\033\"\\", 11);
    String quoted = "\"";
    for (; !text.empty(); text.remove_prefix(decode_utf8(text).length)) {
      const auto [code, length] = decode_utf8(text);
      if (contains(kBytes, text[0])) quoted.append({'\\', "0abtnvfre\"\\"[kBytes.find(text[0])]});
      else if (!is_unprintable(code)) quoted += text.substr(0, length);
      else if (code <= 0xFF) append_format(quoted, "\\x{:02X}", uint32_t{code});
      else append_format(quoted, "\\u{:04X}", uint32_t{code});
    }
    write(quoted + "\"");
  }

  String& out_;
  const YamlStyle& style_;
  size_t column_ = 0;
};

}  // namespace

bool write_yaml(String& out, const Json& document, const YamlStyle& style, bool first) {
  if (!first && is_block(document)) out += "---\n";
  Emitter emitter(out, style);
  if (!first && !is_block(document)) emitter.write("--- ");
  const bool open_ended = emitter.node(document, 0);
  out += '\n';
  return open_ended;
}

}  // namespace fuelsh::data
