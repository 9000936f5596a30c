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
  // For ASCII bounds.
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

// As Window::equal, but quick for text that is seldom 64 bytes long: its loads overlap rather than pad.
inline uint64_t equal_in_short(std::string_view text, char c) {
  const size_t size = text.size() < Window::kSize ? text.size() : Window::kSize;
  uint64_t bits = 0;
#ifdef __SSE2__
  if (size >= 16) {
    const auto from = [&](size_t wanted) {
      const size_t at = wanted < size - 16 ? wanted : size - 16;
      const __m128i part = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text.data() + at));
      return uint64_t{static_cast<uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(part, _mm_set1_epi8(c))))} << at;
    };
    return from(0) | from(16) | from(32) | from(48);
  }
#endif
  for (size_t at = 0; at < size; ++at) bits |= uint64_t{text[at] == c} << at;
  return bits;
}

// std::popcount is a library call where the instruction cannot be assumed.
inline size_t count_bits(uint64_t bits) {
  bits -= bits >> 1 & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56;
}

inline size_t count_byte(std::string_view text, char c) {
  size_t count = 0;
  for (size_t at = 0; at < text.size(); at += Window::kSize) {
    count += count_bits(Window(text.data() + at, text.data() + text.size()).equal(c));
  }
  return count;
}

// The offset just past the `count`th delimiter, or the size of the text. Takes those passed off `count`.
inline size_t pass_delimiters(std::string_view text, char delimiter, uint64_t& count) {
  if (count == 0) return 0;
  for (size_t at = 0; at < text.size(); at += Window::kSize) {
    uint64_t found = Window(text.data() + at, text.data() + text.size()).equal(delimiter);
    if (const size_t here = count_bits(found); here < count) {
      count -= here;
      continue;
    }
    while (--count > 0) found &= found - 1;
    return at + std::countr_zero(found) + 1;
  }
  return text.size();
}

// Calls `each` with every line that ends in the delimiter, without it.
template <class Each>
void split_lines(std::string_view text, char delimiter, Each each) {
  const char* start = text.data();
  for (size_t at = 0; at < text.size(); at += Window::kSize) {
    const char* window = text.data() + at;
    for (uint64_t found = Window(window, text.data() + text.size()).equal(delimiter); found != 0; found &= found - 1) {
      const char* stop = window + std::countr_zero(found);
      each(std::string_view(start, static_cast<size_t>(stop - start)));
      start = stop + 1;
    }
  }
}

}  // namespace fuelsh
