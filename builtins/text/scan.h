// Finding lines and delimiters, a window at a time.
#pragma once

#include "runtime/base/window.h"

namespace fuelsh {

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
