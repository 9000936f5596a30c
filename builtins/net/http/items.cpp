#include "builtins/net/http/items.h"

#include <algorithm>

#include "builtins/jq/json_printer.h"
#include "builtins/jq/json_reader.h"
#include "builtins/net/files.h"
#include "builtins/net/multipart.h"
#include "runtime/base/unicode.h"

namespace fuelsh::net {
namespace {

using jq::Json;

// Longest first, since the longest of those that start earliest is the one.
constexpr std::string_view kSeparators[] = {":=@", "==@", ":=", "==", "=@", ":@", ":", ";", "=", "@"};

struct Item {
  String name;
  std::string_view separator;
  String value;
};

std::optional<Item> split_item(std::string_view word) {
  charge_bytes(word.size(), price::kHeavy);
  Item item;
  for (size_t at = 0; at < word.size(); ++at) {
    String& text = item.separator.empty() ? item.name : item.value;
    const bool escape = word[at] == '\\' && at + 1 < word.size() && contains(":=@;", word[at + 1]);
    const auto starts_here = [&](std::string_view separator) { return word.substr(at).starts_with(separator); };
    const auto* const found =
        item.separator.empty() ? std::ranges::find_if(kSeparators, starts_here) : std::end(kSeparators);
    if (found != std::end(kSeparators)) at += (item.separator = *found).size() - 1;
    else text += word[escape ? ++at : at];
  }
  if (item.separator.empty()) return std::nullopt;
  return item;
}

// With a space after each comma and colon, and only ASCII, as HTTPie sends it.
String spaced_json(const Json& value) {
  const String compact = jq::to_json(value);
  charge_bytes(compact.size(), price::kHeavy);
  String out;
  bool in_string = false;
  for (std::string_view rest = compact; !rest.empty();) {
    const auto [code, length] = decode_utf8(rest);
    const size_t taken = code == '\\' ? 2 : length;
    if (code < 128) out += rest.substr(0, taken);
    else if (code < 0x10000) append_format(out, "\\u{:04x}", uint32_t{code});
    else append_format(out, "\\u{:04x}\\u{:04x}", 0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF));
    if (code == '"') in_string = !in_string;
    if (!in_string && (code == ',' || code == ':')) out += ' ';
    rest.remove_prefix(taken);
  }
  return out;
}

// Where a name such as a[b][0][] leads, making what is missing. Null if it is malformed, or at odds with what is there.
Json* place_of(Json& root, std::string_view name) {
  constexpr int kDeepest = 100;
  Json* place = &root;
  bool bracketed = name.starts_with('[');
  for (int depth = 0; depth < kDeepest; ++depth, bracketed = true) {
    if (bracketed && !name.starts_with('[')) return name.empty() ? place : nullptr;
    String key;
    size_t at = bracketed ? 1 : 0;
    for (; at < name.size() && name[at] != (bracketed ? ']' : '['); ++at) {
      charge(price::kStep);
      key += name[name[at] == '\\' && at + 1 < name.size() && (contains("[]\\", name[at + 1]) || is_digit(name[at + 1]))
                      ? ++at
                      : at];
    }
    if (bracketed && at == name.size()) return nullptr;
    const bool indexes = bracketed && (key.empty() || all_digits(name.substr(1, at - 1)));
    name.remove_prefix(bracketed ? at + 1 : at);
    if (place->is_null()) *place = indexes ? Json::array() : Json::object();
    if (!(indexes ? place->is_array() : place->is_object())) return nullptr;
    if (!indexes) {
      place = &place->edit(Json::from_bytes(key));
      continue;
    }
    if (key.size() > 7) return nullptr;
    const size_t index = key.empty() ? place->size() : static_cast<size_t>(parse_integer(key).value_or(0));
    charge(static_cast<int64_t>(index));
    place->resize(std::max(place->size(), index + 1));
    place = &place->edit_items()[index];
  }
  return nullptr;
}

class Assembler {
 public:
  Assembler(Process& process, BodyStyle style, Request& request)
      : process_(process), style_(style), request_(request) {}

  bool add(std::string_view word) {
    std::optional<Item> item = split_item(word);
    if (!item || (item->separator == ";" && !item->value.empty())) return refuse(word, "it is not a request item");
    std::string_view kind = item->separator;
    if (kind == "@") return add_file(word, *item);
    if (kind.ends_with('@')) {
      const Result<Bytes> file = read_whole(process_, item->value);
      if (!file) return refuse(word, describe(file.error()));
      kind.remove_suffix(1);
      item->value = file->view();
      if (kind == ":" || kind == "==") item->value.resize(item->value.find_last_not_of("\r\n") + 1);
    }
    if (kind == "=" || kind == ":=") return add_data(word, *item, kind == ":=");
    String& query = request_.url.query;
    if (kind == "==")
      append_format(query, "{}{}={}",
                    query.empty()  ? "?"
                    : query == "?" ? ""
                                   : "&",
                    form_encoded(item->name), form_encoded(item->value));
    else if (const std::string_view value = trim_space(item->value); kind == ":" && value.empty())
      dropped_.push_back(item->name);
    else headers_.add(item->name, value);
    return true;
  }

  bool finish(std::optional<std::string_view> raw, bool may_read_input) {
    const bool has_data = !json_.is_null() || !parts_.empty();
    if (has_data + raw.has_value() + request_.body.has_value() > 1) {
      process_.fail("a body from --raw or a file cannot be mixed with data items");
      return false;
    }
    if (raw) request_.body = Bytes::borrow(*raw);
    if (!has_data && !request_.body && may_read_input) {
      if (Bytes input = process_.in().all(); !input.empty()) request_.body = std::move(input);
    }
    if (!json_.is_null()) request_.body = Bytes(spaced_json(json_));
    const bool multipart =
        !request_.body && (style_ == BodyStyle::Multipart ||
                           std::ranges::any_of(parts_, [](const Part& part) { return part.filename.has_value(); }));
    if (!parts_.empty() && !multipart) request_.body = encoded_form();
    Headers& headers = request_.headers;
    const bool json = style_ == BodyStyle::Json || (!is_form() && request_.body);
    headers.add("Accept", json ? "application/json, */*;q=0.5" : "*/*");
    if (!file_type_.empty()) headers.add("Content-Type", file_type_);
    else if (json) headers.add("Content-Type", "application/json");
    else if (is_form() && !multipart) headers.add("Content-Type", "application/x-www-form-urlencoded; charset=utf-8");
    for (const Header& header : headers_) dropped_.push_back(header.name);
    for (const String& name : dropped_) headers.remove(name);
    headers.insert(headers.end(), headers_.begin(), headers_.end());
    if (multipart) set_multipart_body(process_, request_, parts_);
    return true;
  }

 private:
  bool is_form() const { return style_ >= BodyStyle::Form; }
  bool refuse(std::string_view word, std::string_view why) {
    process_.fail("'{}': {}", word, why);
    return false;
  }

  bool add_file(std::string_view word, Item& item) {
    constexpr std::string_view kType = ";type=";
    const size_t mark = item.value.find(kType);
    const String path = item.value.substr(0, mark);
    const String type = mark != kNowhere ? item.value.substr(mark + kType.size()) : String(media_type_of(path));
    Result<Bytes> file = read_whole(process_, path);
    if (!file) return refuse(word, describe(file.error()));
    if (item.name.empty() && !request_.body) request_.body = std::move(*file), file_type_ = type;
    else if (is_form()) parts_.push_back({std::move(item.name), std::move(*file), String(base_name(path)), type});
    else return refuse(word, "a file field needs --form");
    return true;
  }

  bool add_data(std::string_view word, Item& item, bool is_json) {
    if (!is_form() && !is_valid_utf8(item.value)) return refuse(word, "JSON can hold only UTF-8 text");
    Json value = is_json ? jq::parse_json(item.value) : Json::from_bytes(item.value);
    if (value.failed()) return refuse(word, "it is not valid JSON");
    if (is_form()) {
      if (value.is_container()) return refuse(word, "a form cannot hold an array or an object");
      parts_.push_back(
          {std::move(item.name), Bytes(is_json && value.is_string() ? value.text() : std::string_view(item.value))});
      return true;
    }
    Json* const place = place_of(json_, item.name);
    if (place == nullptr) return refuse(word, "its brackets are unbalanced, or at odds with an earlier item");
    *place = std::move(value);
    return true;
  }

  Bytes encoded_form() const {
    String text;
    for (const Part& part : parts_)
      append_format(text, "{}{}={}", text.empty() ? "" : "&", form_encoded(part.name), form_encoded(part.content));
    return Bytes(text);
  }

  Process& process_;
  BodyStyle style_;
  Request& request_;
  Headers headers_;
  Vector<String> dropped_;  // the names of default headers
  Json json_;
  Vector<Part> parts_;
  String file_type_;  // of a file that is the whole body
};

}  // namespace

bool apply_items(Process& process, Operands items, BodyStyle style, std::optional<std::string_view> raw,
                 bool may_read_input, Request& request) {
  Assembler assembler(process, style, request);
  return std::ranges::all_of(items, [&](std::string_view word) { return assembler.add(word); }) &&
         assembler.finish(raw, may_read_input);
}

}  // namespace fuelsh::net
