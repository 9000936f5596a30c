// MD5 (RFC 1321) is one chain of steps, each waiting for the last. So all that does not need that one is added first.
#include <bit>
#include <cstring>

#include "builtins/bytes/fast_blocks.h"

namespace fuelsh {
namespace {

static_assert(std::endian::native == std::endian::little);

// 2^32 times the size of the sine of 1, 2, 3...
constexpr uint32_t kSines[64] = {
    0xD76AA478, 0xE8C7B756, 0x242070DB, 0xC1BDCEEE, 0xF57C0FAF, 0x4787C62A, 0xA8304613, 0xFD469501,
    0x698098D8, 0x8B44F7AF, 0xFFFF5BB1, 0x895CD7BE, 0x6B901122, 0xFD987193, 0xA679438E, 0x49B40821,
    0xF61E2562, 0xC040B340, 0x265E5A51, 0xE9B6C7AA, 0xD62F105D, 0x02441453, 0xD8A1E681, 0xE7D3FBC8,
    0x21E1CDE6, 0xC33707D6, 0xF4D50D87, 0x455A14ED, 0xA9E3E905, 0xFCEFA3F8, 0x676F02D9, 0x8D2A4C8A,
    0xFFFA3942, 0x8771F681, 0x6D9D6122, 0xFDE5380C, 0xA4BEEA44, 0x4BDECFA9, 0xF6BB4B60, 0xBEBFBC70,
    0x289B7EC6, 0xEAA127FA, 0xD4EF3085, 0x04881D05, 0xD9D4D039, 0xE6DB99E5, 0x1FA27CF8, 0xC4AC5665,
    0xF4292244, 0x432AFF97, 0xAB9423A7, 0xFC93A039, 0x655B59C3, 0x8F0CCC92, 0xFFEFF47D, 0x85845DD1,
    0x6FA87E4F, 0xFE2CE6E0, 0xA3014314, 0x4E0811A1, 0xF7537E82, 0xBD3AF235, 0x2AD7D2BB, 0xEB86D391};
constexpr int kMd5Turns[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};

// The compiler would otherwise put the sum in an order of its own.
[[gnu::always_inline]] inline uint32_t computed_first(uint32_t value) {
#ifndef __wasm__
  asm("" : "+r"(value));
#endif
  return value;
}

}  // namespace

size_t take_md5_blocks(uint32_t (&state)[4], std::string_view bytes) {
  const size_t size = bytes.size() / 64 * 64;
  uint32_t v[4] = {state[0], state[1], state[2], state[3]};
  for (const char* block = bytes.data(); block != bytes.data() + size; block += 64) {
    const uint32_t before[4] = {v[0], v[1], v[2], v[3]};
#pragma GCC unroll 64
    for (size_t step = 0; step < 64; ++step) {
      const size_t round = step / 16;
      const size_t index = round == 0 ? step : round == 1 ? 5 * step + 1 : round == 2 ? 3 * step + 5 : 7 * step;
      uint32_t word = 0;
      std::memcpy(&word, block + index % 16 * sizeof word, sizeof word);
      uint32_t& a = v[(64 - step) % 4];
      const uint32_t b = v[(65 - step) % 4], c = v[(66 - step) % 4], d = v[(67 - step) % 4];
      const uint32_t early = computed_first(a + word + kSines[step] + (round == 1 ? c & ~d : 0));
      const uint32_t late = round == 0   ? d ^ (b & computed_first(c ^ d))
                            : round == 1 ? b & d
                            : round == 2 ? b ^ computed_first(c ^ d)
                                         : c ^ (b | ~d);
      a = b + std::rotl(early + late, kMd5Turns[round][step % 4]);
    }
#pragma GCC unroll 4
    for (size_t index = 0; index < 4; ++index) v[index] += before[index];
  }
  std::memcpy(state, v, sizeof v);
  return size;
}

}  // namespace fuelsh
