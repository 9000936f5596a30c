// TOML 1.0. Tables keep their order, and dates and times become strings.
#include <algorithm>

#include "builtins/data/formats.h"
#include "builtins/jq/json_printer.h"
#include "builtins/jq/number.h"
#include "builtins/jq/operators.h"
#include "runtime/base/recursion.h"
#include "runtime/base/unicode.h"

namespace fuelsh::data {
namespace {

using jq::Json;

class TomlParser {
 public:
  explicit TomlParser(std::string_view text) : text_(text), rest_(text) {}

  Json parse() {
    accept("\xEF\xBB\xBF");
    Json root = Json::object();
    Json* table = &root;
    for (skip_space(true); !rest_.empty() && problem_.empty(); skip_space(true)) {
      if (accept("[")) table = header(root);
      else pair(*table, 0);
      skip_space(false);
      if (!rest_.empty() && !line_end()) refuse("expected the end of the line");
    }
    if (problem_.empty()) return Json::array_of({root});
    return jq::fail(
        formatted("{} at line {}", problem_, std::ranges::count(text_.substr(0, problem_offset_), '\n') + 1));
  }

 private:
  // Ends the parse, by leaving no more input.
  std::nullptr_t refuse(std::string_view problem) {
    if (problem_.empty()) problem_ = problem, problem_offset_ = text_.size() - rest_.size();
    rest_ = {};
    return nullptr;
  }
  bool accept(std::string_view word) { return rest_.starts_with(word) && (rest_.remove_prefix(word.size()), true); }
  bool line_end() { return accept("\n") || accept("\r\n"); }
  template <class Test>
  std::string_view take_while(Test test) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, test));
    rest_.remove_prefix(taken.size());
    return taken;
  }
  void skip_space(bool lines) {
    do {
      take_while(is_blank);
      if (accept("#")) take_while([](char c) { return c != '\n'; });
    } while (lines && line_end());
  }

  Json key() {
    take_while(is_blank);
    const bool quoted = rest_.starts_with('"') || rest_.starts_with('\'');
    Json name = quoted ? string() : Json(take_while([](char c) { return is_name_char(c) || c == '-'; }));
    if (!quoted && name.text().empty()) refuse("expected a key");
    take_while(is_blank);
    return name;
  }

  // The place of a dotted key, whose tables are made on the way. `trail` names it.
  Json* place(Json& table, Json& trail) {
    Json* at = &table;
    for (size_t depth = 0; depth < kMaxNesting; ++depth) {
      charge(2 * price::kAllocation);
      const Json name = key();
      trail.push(name);
      at = &at->edit(name);
      if (!accept(".")) return at;
      if (at->is_null()) *at = Json::object();
      if (at->is_array() && at->size() > 0) {
        trail.push(Json::count(at->size()));
        at = &at->edit_items().back();
      }
      if (!at->is_object()) return refuse("a key goes through a value that is no table");
    }
    return refuse("nesting is too deep");
  }

  Json* header(Json& root) {
    const bool in_array = accept("[");
    Json trail = Json::array();
    Json* table = place(root, trail);
    if (table == nullptr || !accept(in_array ? "]]" : "]")) return refuse("expected ] after a table's name");
    if (table->is_null()) *table = in_array ? Json::array() : Json::object();
    const bool repeated = std::exchange(headers_.edit(Json(jq::to_json(trail))), Json::boolean(true)).truthy();
    if (in_array ? !table->is_array() : repeated || !table->is_object()) return refuse("a table is defined twice");
    if (!in_array) return table;
    table->push(Json::object());
    return &table->edit_items().back();
  }

  void pair(Json& table, size_t depth) {
    Json trail = Json::array();
    Json* slot = place(table, trail);
    if (slot == nullptr || !accept("=")) refuse("expected = after a key");
    else if (!slot->is_null()) refuse("a key is defined twice");
    else *slot = value(depth);
  }

  Json value(size_t depth) {
    charge(2 * price::kAllocation);
    take_while(is_blank);
    if (depth > kMaxNesting) refuse("nesting is too deep");
    if (rest_.starts_with('"') || rest_.starts_with('\'')) return string();
    const bool array = accept("[");
    if (!array && !accept("{")) return scalar();
    const std::string_view closer = array ? "]" : "}";
    Json container = array ? Json::array() : Json::object();
    do {
      skip_space(true);
      if (rest_.starts_with(closer)) break;
      descend([&] { array ? container.push(value(depth + 1)) : pair(container, depth + 1); });
      skip_space(true);
    } while (accept(","));
    if (!accept(closer)) refuse("expected a comma or a closing bracket");
    return container;
  }

  Json scalar() {
    const auto in_word = [](char c) { return is_name_char(c) || contains("+-.:", c); };
    String word(take_while(in_word));
    const bool date = word.size() >= 10 && word[4] == '-' && word[7] == '-' && is_digit(word[0]);
    if (date && rest_.size() > 1 && is_digit(rest_[1]) && accept(" ")) word.append("T").append(take_while(in_word));
    if (date || (word.size() >= 8 && word[2] == ':' && word[5] == ':')) return Json(word);
    if (word == "true" || word == "false") return Json::boolean(word == "true");
    std::erase(word, '_');
    const size_t prefix = word.size() > 2 && word[0] == '0' ? std::string_view("box").find(word[1]) : kNowhere;
    constexpr int kBases[] = {2, 8, 16};
    Json number = prefix != kNowhere ? parse_in_base(word.substr(2), kBases[prefix]) : jq::parse_number(word);
    if (number.is_nothing()) {
      refuse("expected a value");
      return Json();
    }
    return prefix == kNowhere && word.find_first_of(".eE") != kNowhere ? as_float(number.number()) : number;
  }

  void escape(String& out) {
    const char letter = rest_.empty() ? '\0' : rest_[0];
    const size_t digits = letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    const Json code = digits > 0 && rest_.size() > digits ? parse_in_base(rest_.substr(1, digits), 16) : Json();
    if (code.is_number() && code.number() < kInvalidByte) append_utf8(out, static_cast<char32_t>(code.number()));
    else if (contains(jq::kEscapeLetters, letter)) out += jq::kEscapedBytes[jq::kEscapeLetters.find(letter)];
    else return void(refuse("invalid escape"));
    rest_.remove_prefix(digits + 1);
  }

  Json string() {
    const char quote = rest_[0];
    const String triple(3, quote);
    const bool multiline = accept(triple);
    if (multiline) line_end();
    else rest_.remove_prefix(1);
    const String closer(multiline ? 3 : 1, quote);
    String out;
    while (!rest_.starts_with(closer) || (multiline && rest_.substr(1).starts_with(triple))) {
      if (rest_.empty() || (!multiline && rest_[0] == '\n')) {
        refuse("unfinished string");
        return Json("");
      }
      if (quote == '"' && accept("\\")) {
        if (!multiline || take_while(is_space).empty()) escape(out);
      } else if (line_end()) {
        out += '\n';
      } else {
        out += rest_[0];
        rest_.remove_prefix(1);
      }
    }
    accept(closer);
    return Json::from_bytes(out);
  }

  std::string_view text_;
  std::string_view rest_;
  Json headers_ = Json::object();
  std::string_view problem_;
  size_t problem_offset_ = 0;
};

}  // namespace

Json read_toml(std::string_view text) {
  charge_bytes(text.size(), price::kHeavy);
  return TomlParser(text).parse();
}

}  // namespace fuelsh::data
