// A set of bytes that can be looked for sixteen at a time. The answers are the same on every processor.
#pragma once

#include <algorithm>
#include <bit>

#include "runtime/base/window.h"
#include "runtime/regex/char_set.h"

namespace fuelsh::re {

class ByteClass {
 public:
  ByteClass() = default;
  explicit ByteClass(const ByteSet& members);

  ByteClass inverse() const;

  bool has(char byte) const { return members_.has(static_cast<uint8_t>(byte)); }

  // The first position from `at` on whose byte is no member, or `limit`. All of `text` may be read.
  [[gnu::always_inline]] size_t end_of_run(std::string_view text, size_t at, size_t limit) const {
    if (vectors_ && text.size() >= kLanes) {
      for (;; at += kLanes) {
        const size_t base = std::min(at, text.size() - kLanes);
        const uint32_t others = others_in(text.data() + base) >> (at - base);
        if (others != 0 || at + kLanes >= limit) return std::min(at + std::countr_zero(others | 1U << kLanes), limit);
      }
    }
    while (at < limit && has(text[at])) ++at;
    return at;
  }

  // The lowest position, not below `floor`, from which all the bytes before `at` are members.
  size_t start_of_run(std::string_view text, size_t at, size_t floor) const {
    for (; vectors_ && at >= kLanes && at > floor; at -= kLanes) {
      if (const uint32_t others = others_in(text.data() + at - kLanes))
        return std::max(at - kLanes + std::bit_width(others), floor);
    }
    while (at > floor && has(text[at - 1])) --at;
    return std::max(at, floor);
  }

  // A bit for each member among the first `size` bytes of a window, all of which may be read.
  uint64_t members_in(const char* window, size_t size) const {
    uint64_t others = 0;
    if (vectors_) {
#pragma GCC unroll 4
      for (size_t at = 0; at < Window::kSize; at += kLanes) others |= uint64_t{others_in(window + at)} << at;
    } else {
      for (size_t at = 0; at < size; ++at) others |= uint64_t{!has(window[at])} << at;
    }
    return ~others & first_bits(size);
  }

 private:
  static constexpr size_t kLanes = 16;

#ifdef __x86_64__
  // In assembly, since the intrinsic could not be inlined into code that runs on every processor.
  static __m128i look_up(__m128i table, __m128i indexes) {
    asm("pshufb %1, %0" : "+x"(table) : "x"(indexes));
    return table;
  }
  uint32_t others_in(const char* at) const {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(at));
    const __m128i rows = look_up(_mm_loadu_si128(reinterpret_cast<const __m128i*>(by_low_half_.data())), bytes);
    const __m128i row =
        look_up(_mm_set1_epi64x(static_cast<int64_t>(0x8040201008040201)), _mm_srli_epi16(bytes, 4) & _mm_set1_epi8(7));
    const int others = _mm_movemask_epi8(_mm_cmpeq_epi8(rows & row, _mm_setzero_si128()));
    return static_cast<uint32_t>(others) & ~(static_cast<uint32_t>(_mm_movemask_epi8(bytes)) & high_members_);
  }
#else
  static uint32_t others_in(const char* /*at*/) { return 0; }
#endif

  std::array<uint8_t, 16> by_low_half_{};  // a bit for each high half that makes an ASCII member with it
  uint16_t high_members_ = 0;              // all ones if the bytes that are not ASCII are members
  bool vectors_ = false;                   // which needs those bytes to be all in, or all out
  ByteSet members_;
};

// A pattern such as `,` or `[ \t]+`, whose matches are the members of a class or the runs of them. All that lie in a
// window are found at once, which spares the processor a wrong guess for each.
struct BytePattern : Allocated {
  static constexpr size_t kLongestReplacement = 16;

  explicit BytePattern(const ByteSet& members, bool of_runs = false, bool has_wide = false)
      : bytes(members), others(bytes.inverse()), runs(of_runs), only_in_ascii(has_wide) {}

  bool can_replace(std::string_view text, std::string_view replacement) const {
    if (replacement.size() > kLongestReplacement) return false;
    charge(price::kStep + current_meter->fuel_for(text.size(), price::kScan));
    return !only_in_ascii || is_ascii(text);
  }

  // Gives the number of matches and, if there is any, writes the text with each replaced. The sink has
  // reserve(count) and commit(end).
  size_t replace_all(std::string_view text, std::string_view replacement, auto& out) const {
    constexpr size_t kStep = kLongestReplacement;
    if (others.end_of_run(text, 0, text.size()) == text.size()) return 0;
    char window[Window::kSize + kStep] = {};
    char filler[kStep] = {};
    replacement.copy(filler, kStep);
    size_t count = 0;
    uint64_t open_run = 0;
    for (size_t at = 0; at < text.size(); at += Window::kSize) {
      const size_t size = std::min(text.size() - at, Window::kSize);
      if (size == Window::kSize) std::memcpy(window, text.data() + at, Window::kSize);
      else std::memcpy(window, text.data() + at, size);
      const uint64_t members = bytes.members_in(window, size);
      uint64_t starts = runs ? members & ~(members << 1 | open_run) : members;
      const size_t found = count_bits(starts);
      charge(price::kItem + static_cast<int64_t>(found + size / 16));
      char* end = out.reserve(size + found * replacement.size() + kStep);
      size_t done = open_run != 0 ? std::countr_one(members) : 0;
      const auto copy_up_to = [&](size_t stop) {
        size_t copied = 0;
        do std::memcpy(end + copied, window + done + copied, kStep);
        while (done + (copied += kStep) < stop);
        end += stop - done;
      };
      for (; starts != 0; starts &= starts - 1) {
        const auto start = static_cast<size_t>(std::countr_zero(starts));
        copy_up_to(start);
        std::memcpy(end, filler, kStep);
        end += replacement.size();
        done = start + (runs ? std::countr_one(members >> start) : 1);
      }
      copy_up_to(size);
      out.commit(end);
      count += found;
      open_run = runs ? members >> (Window::kSize - 1) : 0;
    }
    return count;
  }

  ByteClass bytes;
  ByteClass others;
  bool runs;
  bool only_in_ascii;  // it also matches wide characters, of which this knows nothing
};

}  // namespace fuelsh::re
