#include "host/api/json.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/base/base64.h"
#include "runtime/base/text.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

constexpr int kDeepestJson = 64;
constexpr size_t kLargeText = 1 << 20;
constexpr std::string_view kEscapeLetters = "\"\\bfnrt/";
constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t/";

constexpr auto kUnescaped = [] {
  std::array<char, 256> meant{};
  for (size_t at = 0; at < kEscaped.size(); ++at) meant[static_cast<size_t>(kEscapeLetters[at])] = kEscaped[at];
  return meant;
}();

bool is_special(char c) { return c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' '; }

// The first special character from `at` on, looking at a block at a time. What it passes goes to `copy`, if there is
// one, which must have a block to spare.
template <class Copy = std::nullptr_t>
[[gnu::always_inline]] inline size_t find_special(std::string_view text, size_t at, Copy copy = nullptr) {
  const auto look_at = [&](Lanes lanes) {
    if constexpr (std::is_pointer_v<Copy>) std::memcpy(std::exchange(copy, copy + sizeof lanes), &lanes, sizeof lanes);
    return first_true((lanes < ' ') | (lanes == '"') | (lanes == '\\'));
  };
  for (; at + kLaneCount <= text.size(); at += kLaneCount) {
    if (const size_t found = look_at(lanes_at(text.data() + at)); found < kLaneCount) return at + found;
  }
  if (at == text.size()) return at;
  char padded[kLaneCount] = {};  // and a NUL is special
  std::memcpy(padded, text.data() + at, text.size() - at);
  return at + look_at(lanes_at(padded));
}

struct Escape {
  char text[6];
  uint8_t size;
};

// For each special character.
constexpr auto kEscapes = [] {
  std::array<Escape, '\\' + 1> escapes{};
  for (size_t c = 0; c < ' '; ++c) escapes[c] = {{'\\', 'u', '0', '0', "01"[c / 16], "0123456789abcdef"[c % 16]}, 6};
  for (size_t at = 0; at < kEscaped.size(); ++at)
    escapes[static_cast<size_t>(kEscaped[at])] = {{'\\', kEscapeLetters[at]}, 2};
  return escapes;
}();

size_t escaped_size(char c) { return is_special(c) ? kEscapes[static_cast<size_t>(c)].size : 1; }

// A string that grew by doubling would hold a large text twice over while it moved. The spare room is for the rest of
// the line.
void make_room(std::string& out, size_t bytes) {
  if (out.capacity() - out.size() < bytes) out.reserve(out.size() + bytes + kLargeText);
}

}  // namespace

void JsonReader::fail(std::string_view wanted) const {
  const std::string_view read = text_.substr(0, at_);
  const auto lines = std::ranges::count(read, '\n');
  std::string where = "at column " + std::to_string(at_ - read.rfind('\n'));
  if (lines > 0) where += " of its line " + std::to_string(lines + 1);
  throw Error("expected " + std::string(wanted) + " " + (at_ < text_.size() ? where : "at the end of the line"));
}

char JsonReader::peek_past_space() {
  const auto is_white = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (at_ < text_.size() && is_white(text_[at_])) ++at_;
  return at_ < text_.size() ? text_[at_] : '\0';
}

bool JsonReader::take(std::string_view token) {
  const bool found = peek() == token[0] && text_.substr(at_).starts_with(token);
  if (found) at_ += token.size();
  return found;
}

bool JsonReader::take_null() { return take("null"); }

bool JsonReader::boolean() {
  if (take("true")) return true;
  if (!take("false")) fail("true or false");
  return false;
}

std::string_view JsonReader::number() {
  peek();
  const size_t start = at_;
  const auto one_of = [&](const auto& set) { return at_ < text_.size() && contains(set, text_[at_]) && ++at_ > 0; };
  const auto digits = [&] {
    const size_t first = at_;
    while (at_ < text_.size() && is_digit(text_[at_])) ++at_;
    if (at_ == first) fail("a number");
  };
  one_of("-");
  if (!one_of("0")) digits();
  if (one_of(".")) digits();
  if (one_of("eE")) one_of("+-"), digits();
  return text_.substr(start, at_ - start);
}

uint32_t JsonReader::code_unit() {
  uint32_t unit = 0;
  for (int i = 0; i < 4; ++i, ++at_) {
    if (at_ == text_.size() || hex_value(text_[at_]) < 0) fail("four hexadecimal digits");
    unit = unit * 16 + static_cast<uint32_t>(hex_value(text_[at_]));
  }
  return unit;
}

char* JsonReader::unicode_escape(char* out) {
  if (at_ == text_.size() || text_[at_] != 'u') fail("an escape after the backslash");
  ++at_;
  uint32_t code = code_unit();
  if (code >= 0xD800 && code < 0xE000) {
    const bool paired = code < 0xDC00 && text_.substr(at_).starts_with("\\u") && (at_ += 2) > 0;
    const uint32_t low = paired ? code_unit() : 0;
    if (low < 0xDC00 || low >= 0xE000) fail("a whole surrogate pair (send bytes that are not text as base64)");
    code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
  }
  const Unmetered unmetered;
  String encoded;
  append_utf8(encoded, code);
  return std::ranges::copy(encoded, out).out;
}

std::string JsonReader::string() {
  std::string storage;
  const std::string_view text = string(storage);
  if (text.data() != storage.data()) return std::string(text);
  return storage;
}

std::string_view JsonReader::string(std::string& storage) {
  if (!take('"')) fail("a string");
  const size_t special = find_special(text_, at_);
  if (special == text_.size() || text_[special] != '"') {
    unescape(special, storage);
    return storage;
  }
  const size_t start = std::exchange(at_, special + 1);
  return {text_.data() + start, special - start};
}

[[gnu::noinline]] void JsonReader::unescape(size_t special, std::string& out) {
  // What it stands for is no longer than what is written.
  size_t end = special;
  while ((end = text_.find('"', end)) != kNowhere && (end - text_.find_last_not_of('\\', end - 1)) % 2 == 0) ++end;
  out.resize(std::min(end, text_.size()) - at_ + kLaneCount);
  for (char* next = out.data();;) {
    special = find_special(text_, at_, next);
    next += special - std::exchange(at_, special);
    if (at_ == text_.size() || (text_[at_] != '"' && text_[at_] != '\\'))
      fail("a closing quote, or a control character to be escaped,");
    if (text_[at_++] == '"') return out.resize(static_cast<size_t>(next - out.data()));
    const char meant = kUnescaped[static_cast<unsigned char>(at_ < text_.size() ? text_[at_] : '\0')];
    if (meant == '\0') {
      next = unicode_escape(next);
    } else {
      *next++ = meant;
      ++at_;
    }
  }
}

bool JsonReader::open(char opener) {
  if (!take(opener)) fail(opener == '{' ? "an object" : "an array");
  if (depth_ == kDeepestJson) throw Error("nested more than " + std::to_string(kDeepestJson) + " deep");
  if (take(opener == '{' ? '}' : ']')) return false;
  ++depth_;
  return true;
}

bool JsonReader::has_next(char closer) {
  if (take(',')) {
    if (peek() == closer) fail("another item, since JSON allows no comma after the last,");
    return true;
  }
  if (!take(closer)) fail(closer == '}' ? "a comma or }" : "a comma or ]");
  --depth_;
  return false;
}

std::string_view JsonReader::key(std::string& storage) {
  const std::string_view name = string(storage);
  if (!take(':')) fail("a colon");
  return name;
}

void JsonReader::object(FunctionRef<void(const std::string& key)> member) {
  std::string storage;
  for (bool more = open('{'); more; more = has_next('}')) member(std::string(key(storage)));
}

void JsonReader::array(FunctionRef<void()> item) {
  for (bool more = open('['); more; more = has_next(']')) item();
}

std::string_view JsonReader::skip() {
  const char first = peek();
  const size_t start = at_;
  if (first == '{') object([&](const std::string& /*key*/) { skip(); });
  else if (first == '[') array([&] { skip(); });
  else if (first == '"') string();
  else if (first == '-' || is_digit(first)) number();
  else if (!take("null") && !take("true") && !take("false")) fail("a JSON value");
  return text_.substr(start, at_ - start);
}

void JsonReader::expect_end() {
  if (peek(); at_ != text_.size()) fail("the end of the line");
}

size_t json_size(std::string_view text) {
  size_t size = 0;
  for (const char c : text) size += escaped_size(c);
  return size;
}

size_t json_prefix(std::string_view text, size_t room) {
  size_t end = 0;
  for (; end < text.size() && escaped_size(text[end]) <= room; ++end) room -= escaped_size(text[end]);
  for (int back = 0; back < 3 && end > 0 && end < text.size() && (text[end] & 0xC0) == 0x80; ++back) --end;
  return end;
}

void append_valid_json_string(std::string& out, std::string_view utf8) {
  if (utf8.size() >= kLargeText) make_room(out, json_size(utf8));
  // Each part is spelled here, so that the string grows once for it.
  constexpr size_t kPart = 256;
  char spelled[kPart * sizeof(Escape::text) + kLaneCount + 2];
  char* next = spelled;
  *next++ = '"';
  do {
    const std::string_view part = utf8.substr(0, kPart);
    utf8.remove_prefix(part.size());
    for (size_t at = 0;; ++at) {
      const size_t special = find_special(part, at, next);
      next += special - std::exchange(at, special);
      if (at == part.size()) break;
      const Escape& escape = kEscapes[static_cast<size_t>(part[at])];
      std::memcpy(next, escape.text, sizeof escape.text);
      next += escape.size;
    }
    if (utf8.empty()) *next++ = '"';
    out.append(spelled, static_cast<size_t>(std::exchange(next, spelled) - spelled));
  } while (!utf8.empty());
}

void append_json_string(std::string& out, std::string_view text) {
  if (is_valid_utf8(text)) return append_valid_json_string(out, text);
  std::string mended;
  for (Character next{}; !text.empty(); text.remove_prefix(next.length)) {
    next = decode_utf8(text);
    mended += next.valid() ? text.substr(0, next.length) : "\uFFFD";
  }
  append_valid_json_string(out, mended);
}

void append_json_bytes(std::string& out, std::string_view name, std::string_view bytes) {
  out.append("\"").append(name);
  if (is_valid_utf8(bytes)) return append_valid_json_string(out += "\": ", bytes);
  append_json_base64(out += "_base64\": ", bytes);
}

void append_json_base64(std::string& out, std::string_view bytes) {
  if (bytes.size() >= kLargeText) make_room(out, base64_size(bytes.size()));
  out += '"';
  const size_t start = out.size();
  out.resize(start + base64_size(bytes.size()));
  encode_base64(bytes, out.data() + start);
  out += '"';
}

std::string decode_base64(std::string_view text) {
  std::string digits(text.substr(0, text.find_last_not_of("=\r\n") + 1));
  std::erase_if(digits, [](char c) { return c == '\n' || c == '\r'; });
  std::string bytes(base64_decoded_room(digits.size()), '\0');
  const Base64Decoded decoded = fuelsh::decode_base64(digits, bytes.data());
  if (decoded.read != digits.size()) throw Error("this is not base64");
  if (decoded.cut_short()) throw Error("this base64 is cut short");
  bytes.resize(decoded.written);
  return bytes;
}

}  // namespace fuelsh
