// Sets of characters, and the tests between characters that patterns can make.
#pragma once

#include <array>

#include "runtime/base/text.h"
#include "runtime/base/unicode.h"
#include "runtime/regex/properties.h"

namespace fuelsh::re {

class ByteSet {
 public:
  static const ByteSet& of_class(CharClass kind);

  bool has(uint8_t byte) const { return ((words_[byte >> 6] >> (byte & 63)) & 1) != 0; }
  void add(uint8_t byte) { words_[byte >> 6] |= uint64_t{1} << (byte & 63); }
  void remove(uint8_t byte) { words_[byte >> 6] &= ~(uint64_t{1} << (byte & 63)); }
  // A bit for each of the sixteen bytes whose high half is `half`.
  unsigned with_high_half(unsigned half) const { return (words_[half / 4] >> (half % 4 * 16)) & 0xFFFF; }
  void add_range(unsigned low, unsigned high);
  void add_other_cases();
  void invert(bool ascii_only);
  void merge(const ByteSet& other);
  void subtract(const ByteSet& other);
  bool meets(const ByteSet& other) const;
  // The two ASCII bytes that it lacks, the same twice if it lacks one, or 0x80 for none. Nothing if it lacks more.
  std::optional<std::array<uint8_t, 2>> few_lacking() const;
  bool operator==(const ByteSet&) const = default;

 private:
  std::array<uint64_t, 4> words_{};
};

// Characters of one byte are in `bytes`. The rest describes *wide* ones: longer, or bytes that are not valid UTF-8.
struct CharSet {
  struct Range {
    char32_t low;
    char32_t high;
    bool operator==(const Range&) const = default;
  };
  struct PropertyTest {
    Ref<Property> property;
    bool negated;
    bool operator==(const PropertyTest& other) const {
      return property.get() == other.property.get() && negated == other.negated;
    }
  };

  void add_range(char32_t low, char32_t high, bool utf8);
  void add_class(CharClass kind, bool utf8);
  // Applies the two flags to what has been added, after which the set may be asked.
  void finish(bool negate, bool ignore_case, bool utf8);

  bool has_wide(char32_t code) const;
  bool may_have_wide() const { return is_broad() || !ranges.empty(); }
  // The character of a set that holds just one, and a wide one; or 0.
  char32_t only_character() const;
  // Those that its characters can start with.
  ByteSet first_bytes() const;
  ByteSet wide_first_bytes() const;
  uint64_t hash() const;
  // The length of the character at the start of `text` (not empty) if it is in the set, or else 0.
  size_t take(std::string_view text) const {
    const auto byte = static_cast<uint8_t>(text[0]);
    if (bytes.has(byte)) return 1;
    return byte >= 0x80 && may_have_wide() ? take_wide(text) : 0;
  }
  bool operator==(const CharSet&) const = default;

  ByteSet bytes;
  Vector<Range> ranges;
  Vector<PropertyTest> properties;
  Categories categories = 0;
  uint16_t classes = 0;  // a bit for each CharClass
  bool negated = false;
  bool folded = false;  // the other cases of `ranges` and `classes` belong too

 private:
  bool is_broad() const { return negated || classes != 0 || categories != 0 || !properties.empty(); }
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
  NonFinalLineStart,  // but not after a newline that ends the text
  LastLineEnd,        // at the end, or before a newline that ends the text
  WordStart,
  WordEnd,
  WordEdge,
  NotWordEdge,
  NoWordBefore,
  NoWordAfter,
};

// How text is read: whether as UTF-8, and then which wide characters belong to words.
enum class Alphabet : uint8_t { Bytes, LocaleWords, AsciiWords, UnicodeWords };

inline Side side_of(char32_t code, Alphabet alphabet) {
  if (code < 0x80)
    return is_name_char(static_cast<int>(code)) ? Side::Word : code == '\n' ? Side::Newline : Side::Other;
  const bool word = alphabet == Alphabet::LocaleWords ? in_class(code, CharClass::Word)
                                                      : alphabet == Alphabet::UnicodeWords && is_unicode_word(code);
  return word ? Side::Word : Side::Other;
}
inline Side side_after(std::string_view text, size_t at, Alphabet alphabet) {
  if (at == text.size()) return Side::Edge;
  return side_of(decode_character(text.substr(at), alphabet != Alphabet::Bytes).code, alphabet);
}
// Where the character that ends at `at` (not 0) starts.
inline size_t step_back(std::string_view text, size_t at, bool utf8) {
  return utf8 && static_cast<uint8_t>(text[at - 1]) >= 0x80 ? previous_character(text, at) : at - 1;
}
inline Side side_before(std::string_view text, size_t at, Alphabet alphabet) {
  return at == 0 ? Side::Edge : side_after(text, step_back(text, at, alphabet != Alphabet::Bytes), alphabet);
}

// Two sides cannot settle LastLineEnd, which is taken to hold before every newline.
bool holds(Assertion assertion, Side before, Side after);
bool holds_at(Assertion assertion, std::string_view text, size_t at, Alphabet alphabet);

}  // namespace fuelsh::re
