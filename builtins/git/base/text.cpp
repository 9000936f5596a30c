#include "builtins/git/base/text.h"

#include "runtime/base/sort.h"
#include "runtime/base/unicode.h"

namespace fuelsh::git {
namespace {

constexpr View kEscapedBytes = "\a\b\t\n\v\f\r\"\\";
constexpr View kEscapeLetters = "abtnvfr\"\\";

void skip_blank_lines(View& text) {
  for (View rest = text; !rest.empty() && trim_end(take_line(rest)).empty();) text = rest;
}

}  // namespace

View take_until(View& text, char delimiter) {
  const View piece = text.substr(0, text.find(delimiter));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  charge(price::kItem + current_meter->fuel_for(piece.size(), price::kScan));
  return piece;
}

View take_digits(View& text) {
  size_t length = 0;
  while (length < text.size() && is_digit(text[length])) ++length;
  charge_bytes(length, price::kByteLoop);
  const View digits = text.substr(0, length);
  text.remove_prefix(length);
  return digits;
}

int64_t take_number(View& text) {
  constexpr int64_t kLargest = int64_t{1} << 55;
  int64_t number = 0;
  for (const char digit : take_digits(text)) number = std::min(number * 10 + (digit - '0'), kLargest);
  return number;
}

std::optional<uint32_t> parse_octal(View text) {
  if (text.empty() || text.size() > 10) return std::nullopt;
  uint32_t number = 0;
  for (const char digit : text) {
    if (digit < '0' || digit > '7') return std::nullopt;
    number = number * 8 + static_cast<uint32_t>(digit - '0');
  }
  return number;
}

Vector<View> split(View text, char delimiter) {
  Vector<View> pieces;
  while (!text.empty()) pieces.push_back(take_until(text, delimiter));
  return pieces;
}

View trim_end(View text) {
  const size_t size = text.size();
  while (!text.empty() && contains(" \t\r\n", text.back())) text.remove_suffix(1);
  owe_bytes(size - text.size(), price::kHeavy);
  return text;
}

String concat(View a, View b, View c) {
  String text;
  text.reserve(a.size() + b.size() + c.size());
  text.append(a).append(b).append(c);
  charge(price::kAllocation + current_meter->fuel_for(text.size(), price::kCopy));
  return text;
}

String lowered(View text) {
  charge_bytes(text.size(), price::kByteLoop);
  String lower(text);
  for (char& c : lower) c = to_lower(c);
  return lower;
}

bool is_one_of(View word, View words) {
  while (!words.empty()) {
    if (take_until(words, ' ') == word) return true;
  }
  return false;
}

size_t text_width(View text) {
  charge_bytes(text.size(), price::kHeavy);
  size_t width = 0;
  while (!text.empty()) {
    const Character next = decode_utf8(text);
    width += next.valid() && next.length > 1 ? static_cast<size_t>(display_width(next.code)) : 1;
    text.remove_prefix(next.length);
  }
  return width;
}

String indented(View text, View prefix) {
  String result;
  while (!text.empty()) result += concat(prefix, take_line(text), "\n");
  return result;
}

bool looks_binary(View data) {
  const View start = data.substr(0, 8000);
  charge_bytes(start.size(), price::kScan);
  return contains(start, '\0');
}

void append_big_endian(String& out, uint32_t word) {
  word = __builtin_bswap32(word);
  out.append(reinterpret_cast<const char*>(&word), sizeof word);
}

String relative_to(View path, View prefix) {
  String result;
  while (!prefix.empty()) {
    const View name = take_until(prefix, '/');
    if (result.empty() && is_under(path, name)) path.remove_prefix(name.size() + 1);
    else if (result.empty() && path == name) path = {};
    else result += "../";
  }
  owe_bytes(path.size(), price::kCopy);
  result += path;
  return result.empty() ? "./" : result;
}

void sort_paths(Vector<String>& paths) {
  merge_sort(paths, [](const String& a, const String& b) {
    charge(price::kItem + current_meter->fuel_for(a.size(), price::kCopy));
    return a < b;
  });
}

bool is_safe_path(View path) {
  if (path.empty() || path.ends_with('/')) return false;
  while (!path.empty()) {
    const View name = take_until(path, '/');
    if (name.empty() || name == "." || name == ".." || (name.size() == 4 && lowered(name) == ".git")) return false;
  }
  return true;
}

String c_quoted(View text, bool escape_high_bytes, bool quote_spaces) {
  charge(price::kAllocation + current_meter->fuel_for(text.size(), price::kHeavy));
  String body;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte != 0x7F && c != '"' && c != '\\' && (byte < 0x80 || !escape_high_bytes)) body += c;
    else if (contains(kEscapedBytes, c)) body.append({'\\', kEscapeLetters[kEscapedBytes.find(c)]});
    else append_format(body, "\\{:03o}", byte);
  }
  return body.size() > text.size() || (quote_spaces && contains(text, ' ')) ? concat("\"", body, "\"") : body;
}

std::optional<String> take_c_quoted(View& text) {
  String result;
  for (size_t at = 1; at < text.size(); ++at) {
    charge(price::kStep);
    if (text[at] == '"') {
      text.remove_prefix(at + 1);
      return result;
    }
    if (text[at] != '\\' || ++at == text.size()) {
      result += text[std::min(at, text.size() - 1)];
    } else if (contains(kEscapeLetters, text[at])) {
      result += kEscapedBytes[kEscapeLetters.find(text[at])];
    } else {
      const std::optional<uint32_t> byte = parse_octal(text.substr(at, 3));
      if (!byte) break;
      result += static_cast<char>(*byte);
      at += 2;
    }
  }
  return std::nullopt;
}

String tidy_message(View text, bool drop_comments) {
  String result;
  bool gap = false;
  while (!text.empty()) {
    const View line = trim_end(take_line(text));
    if (drop_comments && line.starts_with('#')) continue;
    if (!line.empty()) result.append(gap && !result.empty() ? "\n" : "").append(line) += '\n';
    gap = line.empty();
  }
  return result;
}

String take_subject(View& message) {
  skip_blank_lines(message);
  String subject;
  for (View line = trim_end(take_line(message)); !line.empty(); line = trim_end(take_line(message)))
    subject.append(subject.empty() ? "" : " ").append(line);
  skip_blank_lines(message);
  return subject;
}

}  // namespace fuelsh::git
