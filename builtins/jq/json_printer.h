// Writes JSON.
#pragma once

#include <array>

#include "builtins/jq/json.h"
#include "runtime/io/writer.h"

namespace fuelsh::jq {

// jq neither reads nor prints anything deeper.
inline constexpr size_t kMaxJsonDepth = 10000;
inline constexpr std::string_view kEscapeLetters = "\"\\bfnrt";
inline constexpr std::string_view kEscapedBytes = "\"\\\b\f\n\r\t";

// One for each Kind, and the last for keys.
using Palette = std::array<std::string_view, 8>;

struct PrintStyle {
  bool pretty = false;
  bool tabs = false;
  size_t indent = 2;
  bool ascii = false;
  bool sort_keys = false;
  const Palette* colors = nullptr;
};

void print_json(Writer& out, const Json& value, const PrintStyle& style);
// Compact text. May stop early once it is longer than `enough`.
String to_json(const Json& value, size_t enough = kNowhere);
// Compact text, shortened for a message.
String excerpt(const Json& value);

// The first byte that is a quote, a backslash, a control character or not ASCII.
inline const char* skip_plain_ascii(const char* at, const char* end) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  for (; end - at >= 8; at += 8) {
    uint64_t word;
    std::memcpy(&word, at, sizeof word);
    const uint64_t low = (word - kOnes * ' ') | ((word ^ (kOnes * '"')) - kOnes) | ((word ^ (kOnes * '\\')) - kOnes);
    const uint64_t special = (low | word | (word + kOnes)) & (kOnes * 0x80);
    if (special != 0) return at + std::countr_zero(special) / 8;
  }
  while (at != end && *at >= ' ' && *at <= '~' && *at != '"' && *at != '\\') ++at;
  return at;
}

}  // namespace fuelsh::jq
