#include "host/profile/display.h"

#include "runtime/base/format.h"
#include "runtime/base/text.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

constexpr size_t kTabStop = 4;

bool is_shown_as_is(char32_t code) {
  const bool control = code < ' ' || (code >= 0x7F && code <= 0x9F);
  const bool moves_text = code == 0x61C || code == 0x200E || code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
                          (code >= 0x2066 && code <= 0x2069);
  return !control && !moves_text && code != 0xFFFE && code != 0xFFFF;  // XML has neither of the last two
}

void append_hex(std::string& out, char32_t code, int digits) {
  while (digits-- > 0) out += "0123456789abcdef"[(code >> (4 * digits)) & 15];
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for (Character next{}; !text.empty(); text.remove_prefix(next.length)) {
    next = decode_utf8(text);
    if (next.valid() && is_shown_as_is(next.code)) shown += text.substr(0, next.length);
    else if (next.code == '\t') shown.append(kTabStop - shown.size() % kTabStop, ' ');
    else if (next.code == '\r') shown += "\\r";
    else if (next.length == 1) append_hex(shown += "\\x", static_cast<unsigned char>(text[0]), 2);
    else append_hex(shown += "\\u", next.code, 4);
  }
  return shown;
}

std::string abridged(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  size_t end = 0;
  while (end < bytes) end += decode_utf8(text.substr(end)).length;
  return std::string(text.substr(0, end)) + (end < text.size() ? "…" : "");
}

std::string_view name_of(Profile::FrameKind kind) {
  constexpr std::string_view kNames[] = {"script", "function", "line", "builtin", "more"};
  return kNames[static_cast<size_t>(kind)];
}

std::string fingerprint(std::string_view text) {
  const Unmetered unmetered;
  return std::string(formatted("{:016x}", hash_bytes(text)));
}

std::string grouped(uint64_t number) {
  std::string digits = std::to_string(number);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

int scaled(uint64_t part, uint64_t whole, int full) {
  if (part >= whole) return whole == 0 ? 0 : full;
  return static_cast<int>((static_cast<__uint128_t>(part) * static_cast<unsigned>(full) + whole / 2) / whole);
}

std::string percentage(uint64_t part, uint64_t whole) {
  const int tenths = scaled(part, whole, 1000);
  return std::to_string(tenths / 10) + '.' + std::to_string(tenths % 10) + '%';
}

}  // namespace fuelsh
