// Passes over text in which no match can start, by looking at a few bytes at each position. A table of states must
// wait for each look-up before the next, and this need not. Its users charge as if they had read the text themselves.
#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "runtime/regex/char_set.h"

namespace fuelsh::re {

struct Program;

class StartFilter : public Allocated {
 public:
  // Each is null if it could rule nothing out.
  static std::unique_ptr<StartFilter> for_program(const Program& program);
  static std::unique_ptr<StartFilter> for_texts(std::span<const std::string_view> texts, bool ignore_case);

  // No match starts from `at` up to the position that this gives, which is at most `stop`. It may read past `stop`.
  size_t skip(std::string_view text, size_t at, size_t stop) const {
    const size_t next = grams_.empty() ? skip_by_halves(text, at, stop) : skip_by_grams(text, at, stop);
    credit_ = std::min(credit_ + static_cast<int64_t>(next - at) - kCallInBytes, kMostCredit);
    return next;
  }
  // Whether it has lately skipped enough to beat a table.
  bool pays() const { return credit_ > 0; }

 private:
  static constexpr size_t kDepth = 3;
  static constexpr int64_t kCallInBytes = 14;
  static constexpr int64_t kMostCredit = 4096;

  // One way for a match to start: the bytes that each of its first places may hold.
  using Opening = std::array<ByteSet, kDepth + 1>;
  class OpeningFinder;

  void add_opening(const Opening& opening);
  void index_grams(std::span<const uint64_t> grams, size_t length, size_t stride);
  size_t gram_index(uint64_t word) const;
  bool admits(std::string_view text, size_t at) const;
  size_t skip_by_halves(std::string_view text, size_t at, size_t stop) const;
  size_t skip_by_vectors(std::string_view text, size_t at, size_t stop) const;
  size_t skip_by_gathering(std::string_view text, size_t at, size_t end) const;
  size_t skip_by_grams(std::string_view text, size_t at, size_t stop) const;

  // For a few openings. They are dealt into eight buckets, and for each place, each half of a byte has a bit for the
  // buckets that allow it.
  std::array<std::array<uint8_t, 16>, kDepth> low_halves_{};
  std::array<std::array<uint8_t, 16>, kDepth> high_halves_{};
  ByteSet first_bytes_;
  size_t openings_ = 0;

  // For many that are plain text: a bit for the hash of each *gram*, which is a few bytes from near their start.
  Vector<uint64_t> grams_;
  uint64_t gram_mask_ = 0;
  int gram_shift_ = 0;
  size_t stride_ = 1;  // each opening has a gram at this many offsets, so only one position in as many is tried

  mutable int64_t credit_ = kMostCredit;
};

}  // namespace fuelsh::re
