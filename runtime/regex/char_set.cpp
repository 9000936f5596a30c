#include "runtime/regex/char_set.h"

#include <algorithm>
#include <bit>

namespace fuelsh::re {

const ByteSet& ByteSet::of_class(CharClass kind) {
  static const auto all = [] {
    std::array<ByteSet, static_cast<size_t>(CharClass::Xdigit) + 1> sets;
    for (size_t index = 0; index < sets.size(); ++index) {
      for (uint8_t byte = 0; byte < 0x80; ++byte) {
        if (in_class(byte, static_cast<CharClass>(index))) sets[index].add(byte);
      }
    }
    return sets;
  }();
  return all[static_cast<size_t>(kind)];
}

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

void ByteSet::subtract(const ByteSet& other) {
  for (size_t word = 0; word < words_.size(); ++word) words_[word] &= ~other.words_[word];
}

bool ByteSet::meets(const ByteSet& other) const {
  uint64_t common = 0;
  for (size_t word = 0; word < words_.size(); ++word) common |= words_[word] & other.words_[word];
  return common != 0;
}

std::optional<std::array<uint8_t, 2>> ByteSet::few_lacking() const {
  if (std::popcount(~words_[0]) + std::popcount(~words_[1]) > 2) return std::nullopt;
  const int first = ~words_[0] != 0 ? std::countr_one(words_[0]) : 64 + std::countr_one(words_[1]);
  const int last = ~words_[1] != 0 ? 127 - std::countl_one(words_[1]) : 63 - std::countl_one(words_[0]);
  return std::array{static_cast<uint8_t>(first), static_cast<uint8_t>(std::max(first, last))};
}

void CharSet::add_range(char32_t low, char32_t high, bool utf8) {
  if (!utf8) return bytes.add_range(low & 0xFF, high & 0xFF);
  bytes.add_range(low, std::min<char32_t>(high, 0x7F));
  if (high >= 0x80) ranges.push_back({std::max<char32_t>(low, 0x80), high});
}

void CharSet::add_class(CharClass kind, bool utf8) {
  bytes.merge(ByteSet::of_class(kind));
  const bool only_ascii = kind == CharClass::Digit || kind == CharClass::Xdigit || kind == CharClass::Ascii;
  if (utf8 && !only_ascii) classes |= 1U << static_cast<unsigned>(kind);
}

void CharSet::finish(bool negate, bool ignore_case, bool utf8) {
  if (ignore_case) bytes.add_other_cases();
  if (negate) bytes.invert(utf8);
  negated = negate && utf8;
  folded |= ignore_case && (classes != 0 || !ranges.empty());
  if (ranges.size() < 2) return;
  owe(static_cast<int64_t>(ranges.size() * std::bit_width(ranges.size())));
  std::sort(ranges.begin(), ranges.end(), [](Range a, Range b) { return a.low < b.low; });
  size_t last = 0;
  for (const Range range : ranges) {
    if (range.low > ranges[last].high + 1) ranges[++last] = range;
    else ranges[last].high = std::max(ranges[last].high, range.high);
  }
  ranges.resize(last + 1);
}

bool CharSet::lists(char32_t code) const {
  owe(static_cast<int64_t>(std::bit_width(ranges.size())) + std::popcount(classes) * price::kItem);
  const auto range = std::partition_point(ranges.begin(), ranges.end(), [&](Range each) { return each.high < code; });
  if (range != ranges.end() && range->low <= code) return true;
  for (unsigned rest = classes; rest != 0; rest &= rest - 1) {
    if (in_class(code, static_cast<CharClass>(std::countr_zero(rest)))) return true;
  }
  return false;
}

bool CharSet::has_wide(char32_t code) const {
  if (code >= kInvalidByte) return !negated && lists(code);
  if (lists(code) || (categories != 0 && (categories & category_of(code)) != 0)) return !negated;
  for (const PropertyTest& test : properties) {
    if (test.property->has(code) != test.negated) return !negated;
  }
  if (!folded) return negated;
  owe(price::kItem);
  const char32_t upper = upper_case(code);
  return (lists(upper) || lists(lower_case(upper)) || lists(lower_case(code))) != negated;
}

char32_t CharSet::only_character() const {
  if (ranges.size() != 1 || is_broad() || folded || bytes != ByteSet()) return 0;
  return ranges[0].low == ranges[0].high && ranges[0].low < kInvalidByte ? ranges[0].low : 0;
}

ByteSet CharSet::first_bytes() const {
  ByteSet first = wide_first_bytes();
  first.merge(bytes);
  return first;
}

ByteSet CharSet::wide_first_bytes() const {
  const auto lead = [](char32_t code) {
    return code < 0x800 ? 0xC0 | code >> 6 : code < 0x10000 ? 0xE0 | code >> 12 : 0xF0 | code >> 18;
  };
  ByteSet first;
  if (!ranges.empty() && ranges.back().high >= kInvalidByte) first.add_range(0x80, 0xFF);
  else if (is_broad() || folded) first.add_range(0xC2, 0xF4);
  else if (!ranges.empty()) first.add_range(lead(ranges.front().low), lead(ranges.back().high));
  return first;
}

uint64_t CharSet::hash() const {
  const uint64_t rest = (uint64_t{categories} << 32) + (uint64_t{classes} << 2) + (negated ? 2 : 0) + (folded ? 1 : 0);
  const uint64_t seed = hash_bytes({reinterpret_cast<const char*>(&bytes), sizeof bytes}, rest);
  return ranges.empty()
             ? seed
             : hash_bytes({reinterpret_cast<const char*>(ranges.data()), ranges.size() * sizeof(Range)}, seed);
}

size_t CharSet::take_wide(std::string_view text) const {
  charge(price::kItem);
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
    case Assertion::LineEnd:
    case Assertion::LastLineEnd: return after >= Side::Newline;
    case Assertion::NonFinalLineStart: return before == Side::Edge || (before == Side::Newline && after != Side::Edge);
    case Assertion::WordStart: return !word_before && word_after;
    case Assertion::WordEnd: return word_before && !word_after;
    case Assertion::WordEdge: return word_before != word_after;
    case Assertion::NotWordEdge: return word_before == word_after;
    case Assertion::NoWordBefore: return !word_before;
    case Assertion::NoWordAfter: return !word_after;
  }
  return false;
}

bool holds_at(Assertion assertion, std::string_view text, size_t at, Alphabet alphabet) {
  switch (assertion) {
    case Assertion::TextStart: return at == 0;
    case Assertion::TextEnd: return at == text.size();
    case Assertion::LineStart: return at == 0 || text[at - 1] == '\n';
    case Assertion::LineEnd: return at == text.size() || text[at] == '\n';
    case Assertion::LastLineEnd: return at == text.size() || text.substr(at) == "\n";
    default:
      owe(2 * price::kStep);
      return holds(assertion, side_before(text, at, alphabet), side_after(text, at, alphabet));
  }
}

}  // namespace fuelsh::re
