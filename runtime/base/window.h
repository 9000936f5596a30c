// Finding bytes 64 at a time. Every machine gets the same masks, so fuel cannot depend on the processor.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace fuelsh {

// Up to 64 bytes of text. In a mask, bit N stands for byte N; bits past the end of the text are clear.
class Window {
 public:
  static constexpr size_t kSize = 64;

  Window(const char* at, const char* end) {
    const auto size = static_cast<size_t>(end - at);
    char padded[kSize];
    if (size < kSize) [[unlikely]] {
      std::memset(padded, 0, kSize);
      at = static_cast<const char*>(std::memcpy(padded, at, size));
      present_ = (uint64_t{1} << size) - 1;
    }
#ifdef __SSE2__
    const auto* from = reinterpret_cast<const __m128i*>(at);
    a_ = _mm_loadu_si128(from);
    b_ = _mm_loadu_si128(from + 1);
    c_ = _mm_loadu_si128(from + 2);
    d_ = _mm_loadu_si128(from + 3);
#else
    std::memcpy(bytes_, at, kSize);
#endif
  }

  uint64_t present() const { return present_; }

#ifdef __SSE2__
  uint64_t equal(char c) const {
    return mask([wanted = _mm_set1_epi8(c)](__m128i part) { return _mm_cmpeq_epi8(part, wanted); });
  }
  // The bounds are both ASCII, or both not.
  uint64_t between(char low, char high) const {
    const __m128i shift = _mm_set1_epi8(static_cast<char>(127 - high));
    const __m128i below = _mm_set1_epi8(static_cast<char>(126 - high + low));
    return mask([=](__m128i part) { return _mm_cmpgt_epi8(_mm_add_epi8(part, shift), below); });
  }

 private:
  template <class Test>
  uint64_t mask(Test test) const {
    const auto bits = [&](__m128i part) { return uint64_t{static_cast<uint32_t>(_mm_movemask_epi8(test(part)))}; };
    return (bits(a_) | bits(b_) << 16 | bits(c_) << 32 | bits(d_) << 48) & present_;
  }

  __m128i a_, b_, c_, d_;
#else
  uint64_t equal(char c) const { return between(c, c); }
  uint64_t between(char low, char high) const {
    uint64_t bits = 0;
    for (size_t i = 0; i < kSize; ++i) bits |= uint64_t{bytes_[i] >= low && bytes_[i] <= high} << i;
    return bits & present_;
  }

 private:
  char bytes_[kSize];
#endif
  uint64_t present_ = ~uint64_t{0};
};

// std::popcount is a library call where the instruction cannot be assumed.
inline size_t count_bits(uint64_t bits) {
  bits -= bits >> 1 & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56;
}

// A bit for each of the first `count` bytes of a window.
inline uint64_t first_bits(size_t count) { return count < Window::kSize ? (uint64_t{1} << count) - 1 : ~uint64_t{0}; }

// The whole characters at the start of a window, unless it holds anything but valid UTF-8 of up to three bytes each.
struct WindowCharacters {
  explicit WindowCharacters(const Window& window) : wide(window.between('\x80', '\xFF')) {
    const uint64_t low_tails = window.between('\x80', '\x9F');
    const uint64_t tails = window.between('\x80', '\xBF');
    const uint64_t threes = window.between('\xE0', '\xEF');
    leads = threes | window.between('\xC2', '\xDF');
    const uint64_t cut = (leads & ~(window.present() >> 1)) | (threes & ~(window.present() >> 2));
    const uint64_t out_of_range =
        (window.equal('\xE0') << 1 & low_tails) | (window.equal('\xED') << 1 & tails & ~low_tails);
    const bool valid =
        (leads | tails) == wide && ((leads << 1 | threes << 2) & window.present()) == tails && out_of_range == 0;
    size = valid ? static_cast<size_t>(std::countr_one(window.present() & ~cut)) : 0;
    count = size - count_bits(tails & first_bits(size));
    leads &= first_bits(size);
  }

  uint64_t wide;   // the bytes of the window that are not ASCII
  uint64_t leads;  // where the wide characters start
  size_t size;     // in bytes; 0 if the window must be decoded one character at a time
  size_t count;
};

struct ValidText {
  size_t size = 0;
  size_t characters = 0;
};
// The longest start of the text that is valid UTF-8.
ValidText valid_start(std::string_view text);

}  // namespace fuelsh
