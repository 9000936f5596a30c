#include <yaml.h>

#include <algorithm>
#include <cmath>

#include "builtins/data/formats.h"
#include "builtins/jq/natives.h"
#include "builtins/jq/number.h"
#include "runtime/base/format.h"

namespace fuelsh::data {
namespace {

using jq::fail;
using jq::Json;

std::string_view text_of(const yaml_char_t* text) { return text != nullptr ? reinterpret_cast<const char*>(text) : ""; }

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

// libyaml has no allocator hooks, so its worst case is held: its buffers and queue, and a few copies of one scalar.
class Events {
 public:
  explicit Events(std::string_view text) : memory_((512 << 10) + 6 * text.size()) {
    charge_bytes(text.size(), price::kHeavy);
    // Each %TAG line is compared with all before it.
    for (size_t at = 0; (at = find_text(text, "%TAG", at)) != kNowhere; ++at) {
      memory_.add(128);
      charge(price::kItem * ++directives_ + static_cast<int64_t>(text.size() / 64));
    }
    if (yaml_parser_initialize(&parser_) == 0) trap(TrapKind::Memory);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text.empty() ? "" : text.data()),
                                 text.size());
  }
  ~Events() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;

  const yaml_event_t* next() {
    yaml_event_delete(&event_);
    charge(6 * price::kAllocation + 2 * (parser_.flow_level + directives_));
    return yaml_parser_parse(&parser_, &event_) != 0 ? &event_ : nullptr;
  }

  Json problem() const {
    return problem_at(parser_.problem != nullptr ? parser_.problem : "bad YAML", parser_.problem_mark);
  }
  static Json problem_at(std::string_view what, const yaml_mark_t& mark) {
    return fail(formatted("{} at line {}, column {}", what, mark.line + 1, mark.column + 1));
  }

 private:
  MemoryHold memory_;
  int64_t directives_ = 0;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

class Composer {
 public:
  // Gives what is wrong with the event, if anything.
  std::string_view take(const yaml_event_t& event) {
    switch (event.type) {
      case YAML_SCALAR_EVENT: return scalar(event);
      case YAML_ALIAS_EVENT: {
        const Json* value = anchors_.find(Json(text_of(event.data.alias.anchor)));
        return value != nullptr ? place(*value, Json("")) : "found undefined alias";
      }
      case YAML_SEQUENCE_START_EVENT: return open(Json::array(), event.data.sequence_start.anchor);
      case YAML_MAPPING_START_EVENT: return open(Json::object(), event.data.mapping_start.anchor);
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT: {
        Collection done = std::move(open_.back());
        open_.pop_back();
        return place(jq::add(std::move(done.merged), done.value), done.anchor);
      }
      case YAML_DOCUMENT_START_EVENT: anchors_ = Json::object(); return {};
      default: return {};
    }
  }

  Json documents = Json::array();

 private:
  struct Collection {
    Json value;
    Json anchor;
    Json key;     // null between pairs, and true for <<
    Json merged;  // what << has brought in
  };

  std::string_view open(Json empty, const yaml_char_t* anchor) {
    if (open_.size() >= kMaxNesting) return "nesting is too deep";
    open_.push_back({std::move(empty), Json(text_of(anchor))});
    return {};
  }

  bool wants_key() const { return !open_.empty() && open_.back().value.is_object() && open_.back().key.is_null(); }

  std::string_view scalar(const yaml_event_t& event) {
    const auto& data = event.data.scalar;
    const std::string_view text(reinterpret_cast<const char*>(data.value), data.length);
    const std::string_view tag = text_of(data.tag);
    const bool plain = tag.empty() && data.style == YAML_PLAIN_SCALAR_STYLE;
    if (plain && text == "<<" && wants_key()) {
      open_.back().key = Json::boolean(true);
      return {};
    }
    const bool typed = plain || is_one_of(tag, {YAML_INT_TAG, YAML_FLOAT_TAG, YAML_BOOL_TAG, YAML_NULL_TAG});
    return place(typed ? resolve_yaml_scalar(text) : Json::from_bytes(text), Json(text_of(data.anchor)));
  }

  std::string_view place(Json value, const Json& anchor) {
    if (!anchor.text().empty()) anchors_.edit(anchor) = value;
    if (wants_key()) {
      open_.back().key = value.is_container() ? Json() : jq::to_text(value);
      return value.is_container() ? "found a key that is not a scalar" : "";
    }
    Json& container = open_.empty() ? documents : open_.back().value;
    const Json key = open_.empty() ? Json() : std::move(open_.back().key);
    if (key.is_boolean()) return merge(value.is_array() ? value : Json::array_of({value}));
    if (key.is_null()) container.push(std::move(value));
    else container.edit(key) = std::move(value);
    return {};
  }

  // The first source wins.
  std::string_view merge(const Json& sources) {
    for (size_t i = sources.size(); i-- > 0;) {
      charge(price::kItem);
      if (!sources[i].is_object()) return "expected a mapping for merging";
      open_.back().merged = jq::add(std::move(open_.back().merged), sources[i]);
    }
    return {};
  }

  Vector<Collection> open_;
  Json anchors_ = Json::object();
};

}  // namespace

Json parse_in_base(std::string_view digits, int base) {
  uint64_t number = 0;
  double rounded = 0;
  bool exact = true;
  for (const char c : digits) {
    if (hex_value(c) < 0 || hex_value(c) >= base) return Json::nothing();
    exact &= !__builtin_mul_overflow(number, base, &number);
    number += static_cast<uint64_t>(hex_value(c));
    rounded = rounded * base + hex_value(c);
  }
  if (digits.empty()) return Json::nothing();
  return exact ? jq::parse_number(formatted("{}", number)) : Json(rounded);
}

Json as_float(double number) {
  constexpr double kFirstWithExponent = 1e16;
  if (number != std::trunc(number) || std::abs(number) >= kFirstWithExponent) return Json(number);
  return Json::literal(number,
                       formatted("{}{}.0", std::signbit(number) ? "-" : "", static_cast<int64_t>(std::abs(number))));
}

Json resolve_yaml_scalar(std::string_view text) {
  if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) return {};
  if (is_one_of(text, {"true", "True", "TRUE", "false", "False", "FALSE"})) return Json::boolean(text.size() == 4);
  if (is_one_of(text, {".nan", ".NaN", ".NAN"})) return Json(std::nan(""));
  const std::string_view body = text.substr(contains("+-", text[0]) ? 1 : 0);
  Json number = Json::nothing();
  if (is_one_of(body, {".inf", ".Inf", ".INF"})) number = Json(HUGE_VAL);
  else if (text.starts_with("0x") || text.starts_with("0o"))
    number = parse_in_base(text.substr(2), text[1] == 'x' ? 16 : 8);
  else if (body.starts_with('0')) number = parse_in_base(body, 8);
  if (number.is_nothing() && !body.empty() && (is_digit(body[0]) || body[0] == '.')) {
    number = jq::parse_number(body);
    if (number.is_number() && !all_digits(body)) number = as_float(number.number());
  }
  if (number.is_nothing()) return Json::from_bytes(text);
  return text[0] == '-' ? jq::negate_number(number) : number;
}

Json read_yaml(std::string_view text) {
  Events events(text);
  Composer composer;
  while (const yaml_event_t* event = events.next()) {
    if (event->type == YAML_STREAM_END_EVENT) return composer.documents;
    const std::string_view problem = composer.take(*event);
    if (!problem.empty()) return Events::problem_at(problem, event->start_mark);
  }
  return events.problem();
}

}  // namespace fuelsh::data
