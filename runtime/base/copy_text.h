#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace fuelsh {

// As memcpy, without the call for the short pieces that lines are put together from. Gives the end of the copy.
[[gnu::always_inline]] inline char* copy_text(char* out, std::string_view text) {
  const size_t size = text.size();
  const auto both_ends = [&](size_t width) {
    std::memcpy(out, text.data(), width);
    std::memcpy(out + size - width, text.data() + size - width, width);
  };
  if (size > 16) {
    std::memcpy(out, text.data(), size);
  } else if (size >= 4) {
    // Four words that overlap as needed, so that one branch serves all these sizes.
    const size_t inner = size / 8 * 4;
    both_ends(4);
    std::memcpy(out + inner, text.data() + inner, 4);
    std::memcpy(out + size - 4 - inner, text.data() + size - 4 - inner, 4);
  } else if (size > 0) {
    both_ends(1);
    out[size / 2] = text[size / 2];
  }
  return out + size;
}

// Up to fifteen bytes as two words, which are zero past the text. Written to memory and read back, they would stall.
struct ShortWords {
  explicit ShortWords(std::string_view text) {
    const size_t size = text.size();
    const auto load = [&](auto word, size_t at) {
      std::memcpy(&word, text.data() + at, sizeof word);
      return uint64_t{word};
    };
    if (size >= 8) {
      low = load(uint64_t{}, 0);
      high = load(uint64_t{}, size - 8) >> 8 >> 8 * (15 - size);
    } else if (size >= 4) {
      low = load(uint32_t{}, 0) | load(uint32_t{}, size - 4) << 8 * (size - 4);
    } else if (size > 0) {
      low = load(uint8_t{}, 0) | load(uint8_t{}, size / 2) << 8 * (size / 2) |
            load(uint8_t{}, size - 1) << 8 * (size - 1);
    }
  }

  uint64_t low = 0;
  uint64_t high = 0;
};

}  // namespace fuelsh
