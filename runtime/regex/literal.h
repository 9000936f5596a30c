// Searching for one fixed string, at the speed of memory.
#pragma once

#include "runtime/regex/syntax.h"

namespace fuelsh::re {

// A scan pays for what it has read, and so may be paused, at least this often.
inline constexpr size_t kBytesPerBill = 64 << 10;

// Tests two of the string's bytes at every position, and compares the rest only where both fit.
class Literal {
 public:
  // Only ASCII letters have another case here.
  Literal(std::string_view text, bool ignore_case);

  size_t size() const { return text_.size(); }
  ByteSet first_bytes() const;
  size_t find(std::string_view haystack, size_t from) const;
  // Forgets what it has learned from text.
  void start_afresh() const;

 private:
  char case_bit(size_t offset) const { return ignore_case_ && is_lower(text_[offset]) ? 0x20 : 0; }
  size_t next_candidate(const char* haystack, size_t at, size_t stop) const;
  size_t far_candidate(const char* haystack, size_t at, size_t stop) const;
  size_t matching_length(const char* candidate) const;

  String text_;
  bool ignore_case_;
  bool wide_vectors_ = false;
  std::array<size_t, 2> rarest_{};
  // The offsets that are tested. One that lets too much through is replaced by one at which a candidate failed.
  mutable std::array<size_t, 2> probes_{};
  mutable size_t misses_ = 0;
  mutable size_t scanned_ = 0;
};

// Text without which there can be no match. It lies in the match, or in what a look-around reads.
struct RequiredTexts {
  struct Piece {
    String text;
    bool folded = false;
  };

  Piece longest;
  Piece placed;  // the longest that is always as far from the start of a match
  ptrdiff_t placed_at = 0;
  bool whole = false;  // the pattern is `longest`, and nothing more
};
RequiredTexts required_texts(const Syntax& syntax);

// The line that holds the position `at`, without its newline. No line starts before `from`.
RegexSpan line_around(std::string_view lines, size_t from, size_t at);
// Answers a search with a match that has no groups of its own.
bool report_match(RegexSpan whole, std::span<RegexSpan> groups);

}  // namespace fuelsh::re
