#include "runtime/regex/word_filter.h"

#include <algorithm>

#include "runtime/base/window.h"

namespace fuelsh::re {
namespace {

// How much of a word is hashed. A window is used only so far that its last word can be read as far.
constexpr size_t kHashedBytes = sizeof(uint64_t);
constexpr size_t kWindowStep = Window::kSize - kHashedBytes;

}  // namespace

// A whole hash's worth of bytes must be readable.
inline size_t WordFilter::bit_of(const char* word, size_t length) const {
  uint64_t bytes = 0;
  std::memcpy(&bytes, word, sizeof bytes);
  return static_cast<size_t>(
      ((bytes | 0x2020202020202020) << 8 * (kHashedBytes - length) >> 8 * (kHashedBytes - length)) *
          0x9E3779B97F4A7C15 >>
      shift_);
}

std::unique_ptr<WordFilter> WordFilter::for_texts(std::span<const std::string_view> texts) {
  auto filter = std::make_unique<WordFilter>();
  const int bits = std::clamp(static_cast<int>(std::bit_width(texts.size())) + 7, 12, 20);
  owe(static_cast<int64_t>(texts.size()) * price::kItem + (int64_t{1} << (bits - 8)));
  filter->shift_ = 64 - bits;
  filter->bits_.resize(size_t{1} << (bits - 6));
  for (const std::string_view text : texts) {
    char word[kHashedBytes] = {};
    text.copy(word, sizeof word);
    const auto length = static_cast<size_t>(std::find_if_not(word, std::end(word), is_name_char) - word);
    if (length == 0) return nullptr;
    const size_t bit = filter->bit_of(word, length);
    filter->bits_[bit / 64] |= uint64_t{1} << bit % 64;
  }
  return filter;
}

size_t WordFilter::next_start(std::string_view text, size_t at) const {
  for (; at < text.size(); at += kWindowStep) {
    char padded[Window::kSize];
    const char* bytes = text.data() + at;
    if (text.size() - at < Window::kSize) {
      std::memset(padded, 0, sizeof padded);
      bytes = static_cast<const char*>(std::memcpy(padded, bytes, text.size() - at));
    }
    const Window window(bytes, bytes + Window::kSize);
    const uint64_t words =
        window.between('a', 'z') | window.between('A', 'Z') | window.between('0', '9') | window.equal('_');
    uint64_t starts = words & ~(words << 1 | uint64_t{at > 0 && is_name_char(text[at - 1])}) & first_bits(kWindowStep);
    charge(price::kItem + static_cast<int64_t>(count_bits(starts)));
    for (; starts != 0; starts &= starts - 1) {
      const auto start = static_cast<size_t>(std::countr_zero(starts));
      const size_t bit =
          bit_of(bytes + start, static_cast<size_t>(std::countr_zero(~words >> start | 1U << kHashedBytes)));
      if ((bits_[bit / 64] >> bit % 64 & 1) != 0) return at + start;
    }
  }
  return kNowhere;
}

}  // namespace fuelsh::re
