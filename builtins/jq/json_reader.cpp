#include "builtins/jq/json_reader.h"

#include <algorithm>
#include <cfloat>

#include "builtins/jq/json_printer.h"
#include "builtins/jq/number.h"
#include "runtime/base/unicode.h"

namespace fuelsh::jq {
namespace {

constexpr char kRecordSeparator = '\x1E';
constexpr const char* kNoSeparator = "Expected separator between values";
constexpr const char* kNoPair = "Objects must consist of key:value pairs";

constexpr bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }
constexpr bool ends_word(char c) {
  return c == ',' || c == '}' || c == ']' || is_json_space(c) || c == '"' || c == ':' || c == '[' || c == '{';
}

int hex_unit(std::string_view text) {
  int unit = 0;
  for (const char c : text.substr(0, 4)) {
    if (hex_value(c) < 0) return -1;
    unit = unit * 16 + hex_value(c);
  }
  return unit;
}

const char* unescape_unit(std::string_view& text, String& out) {
  if (text.size() < 4) return "Invalid \\uXXXX escape";
  int code = hex_unit(text);
  if (code < 0) return "Invalid characters in \\uXXXX escape";
  text.remove_prefix(4);
  if (code >= 0xD800 && code < 0xDC00) {
    const int low = text.size() >= 6 && text.starts_with("\\u") ? hex_unit(text.substr(2)) : 0;
    if (low < 0xDC00 || low > 0xDFFF) return "Invalid \\uXXXX\\uXXXX surrogate pair escape";
    code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
    text.remove_prefix(6);
  }
  append_utf8(out, code >= 0xDC00 && code <= 0xDFFF ? 0xFFFD : static_cast<char32_t>(code));
  return nullptr;
}

}  // namespace

const char* unescape_json(std::string_view text, String& out) {
  charge_bytes(text.size(), price::kByteLoop);
  while (true) {
    const size_t backslash = text.find('\\');
    out += text.substr(0, backslash);
    if (backslash == kNowhere) return nullptr;
    if (backslash + 1 == text.size()) return "Expected escape character at end of string";
    const char letter = text[backslash + 1];
    text.remove_prefix(backslash + 2);
    owe(price::kItem);
    if (const size_t known = kEscapeLetters.find(letter); known != kNowhere) out += kEscapedBytes[known];
    else if (letter == '/') out += letter;
    else if (letter != 'u') return "Invalid escape";
    else if (const char* problem = unescape_unit(text, out)) return problem;
  }
}

void JsonReader::count_lines() {
  const std::string_view passed(begin_, at_);
  size_t line_start = 0;
  for (size_t found = 0; (found = passed.find('\n', line_start)) != kNowhere; line_start = found + 1) {
    ++line_;
    owe(price::kStep);
  }
  column_ = (line_start == 0 ? column_ : 0) + passed.size() - line_start;
  begin_ = at_;
}

size_t JsonReader::lines_read() {
  count_lines();
  const size_t rest = std::string_view(at_, end_).find('\n');
  owe_bytes(std::min(rest, static_cast<size_t>(end_ - at_)), price::kCopy);
  return line_ + (rest != kNowhere && column_ > 0 ? 1 : 0);
}

// Keeps the bytes from at_ on.
bool JsonReader::refill() {
  Bytes more = source_ != nullptr ? source_->chunk() : Bytes();
  if (more.empty()) {
    source_ = nullptr;
    return false;
  }
  charge_bytes(more.size(), price::kByteLoop);
  count_lines();
  if (at_ == end_) {
    buffer_ = std::move(more);
  } else {
    buffer_.remove_prefix(static_cast<size_t>(at_ - buffer_.view().data()));
    buffer_.append(more);
  }
  begin_ = at_ = buffer_.view().data();
  end_ = at_ + buffer_.size();
  return true;
}

[[gnu::always_inline]] inline JsonReader::Problem JsonReader::accept(Json value) {
  if (held_) return kNoSeparator;
  values_.push_back(std::move(value));
  held_ = true;
  return nullptr;
}

[[gnu::always_inline]] inline JsonReader::Problem JsonReader::read_string() {
  const char* text = at_ + 1;
  const char* stop = skip_plain_ascii(text, end_);
  if (stop == end_ || *stop != '"') return read_escaped_string();
  at_ = stop + 1;
  const auto size = static_cast<size_t>(stop - text);
  const bool fits = size < sizeof(Json) && static_cast<size_t>(end_ - text) >= sizeof(Json);
  return accept(fits ? Json::short_string(text, size) : Json(std::string_view(text, size)));
}

JsonReader::Problem JsonReader::read_escaped_string() {
  size_t length = 1;
  bool has_control = false;
  for (bool escaped = false;; ++length) {
    if (at_ + length == end_ && !refill()) {
      at_ = end_;
      hit_end_ = true;
      return "Unfinished string";
    }
    const char c = at_[length];
    if (c == '"' && !escaped) break;
    has_control |= static_cast<unsigned char>(c) < ' ';
    escaped = c == '\\' && !escaped;
  }
  const std::string_view text(at_ + 1, length - 1);
  at_ += length + 1;
  unescaped_.clear();
  if (const Problem problem = unescape_json(text, unescaped_)) return problem;
  if (has_control) return "Invalid string: control characters from U+0000 through U+001F must be escaped";
  return accept(Json::from_bytes(unescaped_));
}

[[gnu::always_inline]] inline JsonReader::Problem JsonReader::read_word() {
  const char* digit = at_;
  int64_t whole = 0;
  for (const char* limit = at_ + std::min<ptrdiff_t>(end_ - at_, DBL_DIG); digit != limit && is_digit(*digit);
       ++digit) {
    whole = whole * 10 + (*digit - '0');
  }
  if (digit != end_ && ends_word(*digit) && !held_) {
    at_ = digit;
    return accept(Json(static_cast<double>(whole)));
  }
  size_t length = 1;
  const auto continues = [&](char c) { return !ends_word(c) && !(mode_.sequence && c == kRecordSeparator); };
  while ((at_ + length != end_ || refill()) && continues(at_[length])) ++length;
  const std::string_view word(at_, length);
  at_ += length;
  Problem problem = nullptr;
  if (word == "true" || word == "false") problem = accept(Json::boolean(word[0] == 't'));
  else if (word == "null") problem = accept(Json());
  else if (word[0] == 't' || word[0] == 'f' || word.starts_with("nu")) problem = "Invalid literal";
  else if (word[0] == '\'') problem = "Invalid string literal; expected \", but got '";
  else if (Json number = parse_number(word); number.is_nothing()) problem = "Invalid numeric literal";
  else problem = accept(std::move(number));
  if (problem == nullptr) return nullptr;
  // jq sees the fault only at the byte after the word.
  if (at_ == end_) hit_end_ = true;
  else if (*at_ != kRecordSeparator) ++at_;
  return problem;
}

JsonReader::Problem JsonReader::open(bool object) {
  if (levels_.size() >= kMaxJsonDepth) return "Exceeds depth limit for parsing";
  if (held_) return kNoSeparator;
  levels_.push_back({values_.size(), object});
  return nullptr;
}

[[gnu::always_inline]] inline JsonReader::Problem JsonReader::colon() {
  if (!held_) return "Expected string key before ':'";
  if (!levels_.back().object || after_key()) return "':' not as part of an object";
  if (!values_.back().is_string()) return "Object keys must be strings";
  held_ = false;
  return nullptr;
}

[[gnu::always_inline]] inline JsonReader::Problem JsonReader::comma() {
  if (!held_) return "Expected value before ','";
  if (levels_.back().object && !after_key()) return kNoPair;
  if (mode_.stream) retire(false);
  held_ = false;
  return nullptr;
}

JsonReader::Problem JsonReader::close(bool object) {
  const Problem unmatched = object ? "Unmatched '}'" : "Unmatched ']'";
  if (levels_.empty()) return unmatched;
  if (object && held_ && !after_key()) return kNoPair;
  if (levels_.back().object != object || (!held_ && after_key())) return unmatched;
  const size_t start = levels_.back().start;
  if (!held_ && (values_.size() > start || levels_.back().retired > 0)) {
    return object ? "Expected another key-value pair" : "Expected another array element";
  }
  Json value = Json::nothing();
  const std::span<Json> inside = std::span(values_).subspan(start);
  if (mode_.stream && held_) retire(true);
  else value = object ? Json::gather_object(inside) : Json::gather_array(inside);
  values_.erase(values_.begin() + static_cast<ptrdiff_t>(start), values_.end());
  levels_.pop_back();
  held_ = false;
  return accept(std::move(value));
}

Json JsonReader::current_path() const {
  Json path = Json::array(levels_.size());
  for (const Level& level : levels_) {
    if (!level.object) path.push(Json::count(level.retired));
    else path.push(level.start < values_.size() ? values_[level.start] : Json());
  }
  return path;
}

// Gives the held element as events and forgets it. A container whose events are out is held as nothing.
void JsonReader::retire(bool last) {
  const Json path = current_path();
  if (last) events_.push_back(Json::array_of({path}));
  if (!values_.back().is_nothing()) events_.push_back(Json::array_of({path, values_.back()}));
  values_.resize(levels_.back().start);
  ++levels_.back().retired;
}

// Runs until there is an event, a whole value, a problem or no more input.
JsonReader::Problem JsonReader::read_value() {
  while ((!held_ || !levels_.empty()) && events_.empty()) {
    if (at_ == end_ && !refill()) {
      hit_end_ = true;
      return levels_.empty() ? nullptr : "Unfinished JSON term";
    }
    Problem problem = nullptr;
    switch (*at_) {
      case ' ':
      case '\n':
      case '\t':
      case '\r':
        while (++at_ != end_ && is_json_space(*at_)) {
        }
        continue;
      case '"': problem = read_string(); break;
      case '[':
      case '{': problem = open(*at_++ == '{'); break;
      case ']':
      case '}': problem = close(*at_++ == '}'); break;
      case ':': ++at_, problem = colon(); break;
      case ',': ++at_, problem = comma(); break;
      case kRecordSeparator:
        if (mode_.sequence) {
          if (!levels_.empty()) return "Truncated value";
          ++at_;
          continue;
        }
        [[fallthrough]];
      default: problem = read_word();
    }
    owe(2 * price::kStep);
    if (problem != nullptr) return problem;
    // A separator mostly follows a value at once, and this saves a turn of the loop.
    if (!held_ || at_ == end_ || levels_.empty() || mode_.stream) continue;
    if (*at_ == ':') ++at_, problem = colon();
    else if (*at_ == ',') ++at_, problem = comma();
    if (problem != nullptr) return problem;
  }
  return nullptr;
}

void JsonReader::skip_to_record() {
  while ((at_ != end_ || refill()) && *at_ != kRecordSeparator) ++at_;
}

Json JsonReader::fail(Problem problem) {
  count_lines();
  const Json message(formatted("{}{} at line {}, column {}", problem, hit_end_ ? " at EOF" : "", line_ + 1, column_));
  Json result = mode_.stream_errors ? Json::array_of({message, current_path()}) : Json::failure(message);
  levels_.clear();
  values_.clear();
  held_ = false;
  if (mode_.sequence) skip_to_record();
  else broken_ = true;
  return result;
}

Json JsonReader::next() {
  if (!std::exchange(started_, true)) {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (at_ == end_) refill();
    if (std::string_view(at_, end_).starts_with(kByteOrderMark)) begin_ = at_ += kByteOrderMark.size();
    if (mode_.sequence) skip_to_record();
  }
  while (!broken_) {
    charge(price::kItem);
    if (const Problem problem = read_value()) return fail(problem);
    const bool event = !events_.empty();
    if (!event && !std::exchange(held_, false)) break;
    Vector<Json>& ready = event ? events_ : values_;
    Json value = std::move(ready.back());
    ready.pop_back();
    if (event || !mode_.stream) return value;
    if (!value.is_nothing()) return Json::array_of({Json::array(), value});
  }
  return Json::nothing();
}

Json parse_json_values(std::string_view text) {
  charge(4 * price::kAllocation + current_meter->fuel_for(text.size(), price::kByteLoop));
  JsonReader reader(text);
  Json values = Json::array();
  for (Json value = reader.next(); !value.is_nothing(); value = reader.next()) {
    if (value.failed()) return value;
    values.push(std::move(value));
  }
  return values;
}

Json parse_json(std::string_view text) {
  const Json values = parse_json_values(text);
  if (!values.failed() && values.size() == 1) return values[0];
  std::string_view problem = values.size() == 0 ? "Expected JSON value" : "Unexpected extra JSON values";
  if (values.failed()) problem = values.error().text();
  return Json::failure(Json::from_bytes(formatted("{} (while parsing '{}')", problem, text)));
}

}  // namespace fuelsh::jq
