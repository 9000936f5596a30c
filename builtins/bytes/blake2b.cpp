#include "builtins/bytes/blake2b.h"

#include <algorithm>
#include <bit>

namespace fuelsh {
namespace {

constexpr std::array<uint64_t, 8> kStart = {0x6A09E667F3BCC908, 0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B,
                                            0xA54FF53A5F1D36F1, 0x510E527FADE682D1, 0x9B05688C2B3E6C1F,
                                            0x1F83D9ABFB41BD6B, 0x5BE0CD19137E2179};
// The order in which each round takes the block's sixteen words, a hexadecimal digit for each.
constexpr uint64_t kOrders[] = {0x0123456789ABCDEF, 0xEA489FD61C02B753, 0xB8C052FDAE367194, 0x7931DCBE265A40F8,
                                0x905724AFE1BC683D, 0x2C6A0B834D75FE19, 0xC51FED4A0763928B, 0xDB7EC13950F4862A,
                                0x6FE9B308C2D714A5, 0xA2847615FB9E3CD0};

[[gnu::always_inline]] inline void mix(uint64_t& a, uint64_t& b, uint64_t& c, uint64_t& d, uint64_t x, uint64_t y) {
  d = std::rotr(d ^ (a += b + x), 32);
  b = std::rotr(b ^ (c += d), 24);
  d = std::rotr(d ^ (a += b + y), 16);
  b = std::rotr(b ^ (c += d), 63);
}

}  // namespace

Blake2b::Blake2b(size_t size) : state_(kStart) { state_[0] ^= 0x01010000 | size; }

void Blake2b::add(std::string_view bytes) {
  while (!bytes.empty()) {
    if (filled_ == kBlockSize) compress(false);
    const size_t count = bytes.copy(block_.data() + filled_, kBlockSize - filled_);
    filled_ += count;
    bytes.remove_prefix(count);
  }
}

std::array<uint8_t, Blake2b::kLargestSize> Blake2b::finish() {
  std::fill(block_.begin() + filled_, block_.end(), 0);
  compress(true);
  return std::bit_cast<std::array<uint8_t, kLargestSize>>(state_);
}

void Blake2b::compress(bool last) {
  total_ += filled_;
  filled_ = 0;
  const auto words = std::bit_cast<std::array<uint64_t, 16>>(block_);
  uint64_t v[16];
  std::copy(kStart.begin(), kStart.end(), std::copy(state_.begin(), state_.end(), v));
  v[12] ^= total_;
  if (last) v[14] = ~v[14];
#pragma GCC unroll 12
  for (int round = 0; round < 12; ++round) {
    const auto word = [&](int index) { return words[kOrders[round % 10] >> (60 - 4 * index) & 15]; };
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) mix(v[i], v[4 + i], v[8 + i], v[12 + i], word(2 * i), word(2 * i + 1));
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i)
      mix(v[i], v[4 + (i + 1) % 4], v[8 + (i + 2) % 4], v[12 + (i + 3) % 4], word(8 + 2 * i), word(9 + 2 * i));
  }
  for (size_t i = 0; i < state_.size(); ++i) state_[i] ^= v[i] ^ v[8 + i];
}

}  // namespace fuelsh
