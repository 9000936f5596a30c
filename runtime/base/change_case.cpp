#include "runtime/base/change_case.h"
#include "runtime/base/lanes.h"

#include <algorithm>
#include <array>

#include "runtime/base/text.h"
#include "runtime/base/unicode.h"
#include "runtime/base/window.h"

namespace fuelsh {
namespace {

// The other case of each character of two bytes, as its two bytes; 0 where that is of another length.
struct ShortCases {
  explicit ShortCases(bool upper) {
    for (char32_t code = 0x80; code < 0x800; ++code) {
      const char32_t other = upper ? upper_case(code) : lower_case(code);
      if (other >= 0x80 && other < 0x800)
        bytes[code] = {static_cast<char>(0xC0 | other >> 6), static_cast<char>(0x80 | (other & 0x3F))};
    }
  }

  std::array<std::array<char, 2>, 0x800> bytes{};
};

const ShortCases& short_cases(bool upper) {
  if (upper) {
    static const ShortCases capitals(true);
    return capitals;
  }
  static const ShortCases small(false);
  return small;
}

// `out` holds the window already. Gives how much of it is done: up to a character that is longer, or changes its
// length.
size_t change_short_characters(const char* text, const WindowCharacters& whole, bool upper, char* out) {
  const ShortCases& cases = short_cases(upper);
  for (uint64_t leads = whole.leads; leads != 0; leads &= leads - 1) {
    const auto at = static_cast<size_t>(std::countr_zero(leads));
    const std::array<char, 2> other = cases.bytes[(text[at] & 0x1F) << 6 | (text[at + 1] & 0x3F)];
    if ((text[at] & 0x20) != 0 || other[0] == 0) return at;
    std::memcpy(out + at, other.data(), other.size());
  }
  return whole.size;
}

}  // namespace

void change_ascii_case(std::string_view text, bool upper, char* out) {
  const uint8_t first = upper ? 'a' : 'A';
  if (text.size() < sizeof(Lanes)) {
    for (const char c : text) *out++ = static_cast<char>(c ^ (static_cast<uint8_t>(c - first) < 26 ? 0x20 : 0));
    return;
  }
  for (size_t at = 0; at < text.size(); at += sizeof(Lanes)) {
    const size_t from = std::min(at, text.size() - sizeof(Lanes));
    Lanes lanes;
    std::memcpy(&lanes, text.data() + from, sizeof lanes);
    lanes ^= reinterpret_cast<Lanes>(lanes - first < 26) & 0x20;
    std::memcpy(out + from, &lanes, sizeof lanes);
  }
}

char* change_case(std::string_view& text, size_t most, bool upper, bool utf8, char* out) {
  size_t at = utf8 ? ascii_prefix_length(text.substr(0, most)) : most;
  charge(price::kStep + current_meter->fuel_for(most, at == most ? price::kScan : price::kByteLoop));
  change_ascii_case(text.substr(0, at), upper, out);
  out += at;
  while (at < most) {
    const WindowCharacters whole(Window(text.data() + at, text.data() + most));
    change_ascii_case(text.substr(at, whole.size), upper, out);
    const size_t done = change_short_characters(text.data() + at, whole, upper, out);
    at += done;
    out += done;
    if (done == whole.size && done > 0) continue;
    for (const size_t end = std::min(at + Window::kSize, most); at < end;) {
      owe(price::kItem);
      const Character character = decode_utf8(text.substr(at));
      String encoded;
      append_utf8(encoded, upper ? upper_case(character.code) : lower_case(character.code));
      out += encoded.copy(out, encoded.size());
      at += character.length;
    }
  }
  text.remove_prefix(at);
  return out;
}

}  // namespace fuelsh
