#include "builtins/bytes/sm3.h"

#include <bit>

namespace fuelsh {

void Sm3::add(std::string_view bytes) {
  for (const char c : bytes) {
    uint32_t& word = words_[count_ % 64 / 4];
    word = word << 8 | static_cast<unsigned char>(c);
    if (++count_ % 64 == 0) compress();
  }
}

std::array<uint8_t, Sm3::kSize> Sm3::finish() {
  const uint64_t bits = count_ * 8;
  const auto add_byte = [&](uint64_t byte) {
    const auto c = static_cast<char>(byte);
    add({&c, 1});
  };
  add_byte(0x80);
  while (count_ % 64 != 56) add_byte(0);
  for (int shift = 56; shift >= 0; shift -= 8) add_byte(bits >> shift);
  std::array<uint8_t, kSize> digest{};
  for (size_t at = 0; at < kSize; ++at) digest[at] = static_cast<uint8_t>(state_[at / 4] >> (24 - at % 4 * 8));
  return digest;
}

void Sm3::compress() {
  for (size_t at = 16; at < words_.size(); ++at) {
    const uint32_t mixed = words_[at - 16] ^ words_[at - 9] ^ std::rotl(words_[at - 3], 15);
    words_[at] = mixed ^ std::rotl(mixed, 15) ^ std::rotl(mixed, 23) ^ std::rotl(words_[at - 13], 7) ^ words_[at - 6];
  }
  std::array<uint32_t, 8> next = state_;
  for (size_t round = 0; round < 64; ++round) {
    const auto [a, b, c, d, e, f, g, h] = next;
    const bool early = round < 16;
    const uint32_t shared =
        std::rotl(std::rotl(a, 12) + e + std::rotl(early ? 0x79CC4519U : 0x7A879D8AU, static_cast<int>(round)), 7);
    const uint32_t left = (early ? a ^ b ^ c : (a & b) | (a & c) | (b & c)) + d + (shared ^ std::rotl(a, 12)) +
                          (words_[round] ^ words_[round + 4]);
    const uint32_t right = (early ? e ^ f ^ g : (e & f) | (~e & g)) + h + shared + words_[round];
    next = {left, a, std::rotl(b, 9), c, right ^ std::rotl(right, 9) ^ std::rotl(right, 17), e, std::rotl(f, 19), g};
  }
  for (size_t at = 0; at < state_.size(); ++at) state_[at] ^= next[at];
}

}  // namespace fuelsh
