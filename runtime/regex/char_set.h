// Sets of characters, and the tests between characters that patterns can make.
#pragma once

#include <array>

#include "runtime/base/text.h"
#include "runtime/base/unicode.h"

namespace fuelsh::re {

class ByteSet {
 public:
  bool has(uint8_t byte) const { return ((words_[byte >> 6] >> (byte & 63)) & 1) != 0; }
  void add(uint8_t byte) { words_[byte >> 6] |= uint64_t{1} << (byte & 63); }
  void remove(uint8_t byte) { words_[byte >> 6] &= ~(uint64_t{1} << (byte & 63)); }
  void add_range(unsigned low, unsigned high);
  void add_high_bytes() { words_[2] = words_[3] = ~uint64_t{0}; }
  void add_other_cases();
  void invert(bool ascii_only);
  void merge(const ByteSet& other);
  bool meets(const ByteSet& other) const;

 private:
  std::array<uint64_t, 4> words_{};
};

// Characters of one byte are in `bytes`. The rest describes longer ones, and bytes that are not valid UTF-8.
struct CharSet {
  struct Range {
    char32_t low;
    char32_t high;
  };

  void add_range(char32_t low, char32_t high, bool utf8);
  void add_class(CharClass kind, bool utf8);
  // Applies the two flags to what has been added.
  void finish(bool negate, bool ignore_case, bool utf8);

  bool has_wide(char32_t code) const;
  bool may_have_wide() const { return negated || classes != 0 || !ranges.empty(); }
  // The length of the character at the start of `text` (not empty) if it is in the set, or else 0.
  size_t take(std::string_view text) const {
    const auto byte = static_cast<uint8_t>(text[0]);
    if (bytes.has(byte)) return 1;
    return byte >= 0x80 && may_have_wide() ? take_wide(text) : 0;
  }

  ByteSet bytes;
  Vector<Range> ranges;
  uint16_t classes = 0;  // a bit for each CharClass
  bool negated = false;
  bool folded = false;

 private:
  size_t take_wide(std::string_view text) const;
  bool lists(char32_t code) const;
};

// What lies on one side of a position.
enum class Side : uint8_t { Other, Word, Newline, Edge };

enum class Assertion : uint8_t {
  TextStart,
  TextEnd,
  LineStart,
  LineEnd,
  WordStart,
  WordEnd,
  WordEdge,
  NotWordEdge,
  NoWordBefore,
  NoWordAfter,
};

inline Side side_of(char32_t code) {
  if (code == '\n') return Side::Newline;
  const bool word = code < 0x80 ? is_name_char(static_cast<int>(code)) : in_class(code, CharClass::Word);
  return word ? Side::Word : Side::Other;
}
inline Side side_after(std::string_view text, size_t at, bool utf8) {
  return at == text.size() ? Side::Edge : side_of(decode_character(text.substr(at), utf8).code);
}
inline Side side_before(std::string_view text, size_t at, bool utf8) {
  if (at == 0) return Side::Edge;
  const bool wide = utf8 && static_cast<uint8_t>(text[at - 1]) >= 0x80;
  return side_after(text, wide ? previous_character(text, at) : at - 1, utf8);
}

bool holds(Assertion assertion, Side before, Side after);

}  // namespace fuelsh::re
