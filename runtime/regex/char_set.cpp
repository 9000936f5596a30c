#include "runtime/regex/char_set.h"

#include <algorithm>
#include <bit>

namespace fuelsh::re {

void ByteSet::add_range(unsigned low, unsigned high) {
  for (unsigned word = low >> 6; low <= high && word <= high >> 6; ++word) {
    const unsigned first = std::max(low, word * 64) & 63;
    const unsigned last = std::min(high, word * 64 + 63) & 63;
    words_[word] |= (~uint64_t{0} << first) & (~uint64_t{0} >> (63 - last));
  }
}

void ByteSet::add_other_cases() {
  constexpr uint64_t kCapitals = ((uint64_t{1} << 26) - 1) << ('A' - 64);
  const uint64_t letters = (words_[1] | (words_[1] >> 32)) & kCapitals;
  words_[1] |= letters | (letters << 32);
}

void ByteSet::invert(bool ascii_only) {
  for (size_t word = 0; word < (ascii_only ? 2U : 4U); ++word) words_[word] = ~words_[word];
}

void ByteSet::merge(const ByteSet& other) {
  for (size_t word = 0; word < words_.size(); ++word) words_[word] |= other.words_[word];
}

bool ByteSet::meets(const ByteSet& other) const {
  uint64_t common = 0;
  for (size_t word = 0; word < words_.size(); ++word) common |= words_[word] & other.words_[word];
  return common != 0;
}

void CharSet::add_range(char32_t low, char32_t high, bool utf8) {
  if (!utf8) return bytes.add_range(low & 0xFF, high & 0xFF);
  bytes.add_range(low, std::min<char32_t>(high, 0x7F));
  if (high >= 0x80) ranges.push_back({std::max<char32_t>(low, 0x80), high});
}

void CharSet::add_class(CharClass kind, bool utf8) {
  owe(100 * price::kStep);
  for (uint8_t byte = 0; byte < 0x80; ++byte) {
    if (in_class(byte, kind)) bytes.add(byte);
  }
  const bool only_ascii = kind == CharClass::Digit || kind == CharClass::Xdigit || kind == CharClass::Ascii;
  if (utf8 && !only_ascii) classes |= 1U << static_cast<unsigned>(kind);
}

void CharSet::finish(bool negate, bool ignore_case, bool utf8) {
  if (ignore_case) bytes.add_other_cases();
  if (negate) bytes.invert(utf8);
  negated = negate && utf8;
  folded = ignore_case;
}

bool CharSet::lists(char32_t code) const {
  owe(static_cast<int64_t>(ranges.size() / 2) + std::popcount(classes) * price::kItem);
  for (const Range& range : ranges) {
    if (code >= range.low && code <= range.high) return true;
  }
  for (unsigned rest = classes; rest != 0; rest &= rest - 1) {
    if (in_class(code, static_cast<CharClass>(std::countr_zero(rest)))) return true;
  }
  return false;
}

bool CharSet::has_wide(char32_t code) const {
  if (code >= kInvalidByte) return !negated && lists(code);
  const char32_t upper = folded ? upper_case(code) : code;
  return (lists(code) || (folded && (lists(upper) || lists(lower_case(upper))))) != negated;
}

size_t CharSet::take_wide(std::string_view text) const {
  owe(price::kItem);
  const Character character = decode_multibyte(text);
  return has_wide(character.code) ? character.length : 0;
}

bool holds(Assertion assertion, Side before, Side after) {
  const bool word_before = before == Side::Word;
  const bool word_after = after == Side::Word;
  switch (assertion) {
    case Assertion::TextStart: return before == Side::Edge;
    case Assertion::TextEnd: return after == Side::Edge;
    case Assertion::LineStart: return before >= Side::Newline;
    case Assertion::LineEnd: return after >= Side::Newline;
    case Assertion::WordStart: return !word_before && word_after;
    case Assertion::WordEnd: return word_before && !word_after;
    case Assertion::WordEdge: return word_before != word_after;
    case Assertion::NotWordEdge: return word_before == word_after;
    case Assertion::NoWordBefore: return !word_before;
    case Assertion::NoWordAfter: return !word_after;
  }
  return false;
}

}  // namespace fuelsh::re
