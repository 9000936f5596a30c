#include "builtins/bytes/fast_blocks.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "runtime/base/processor.h"

namespace fuelsh {

#ifdef __x86_64__
namespace {

// The fractions of the cube roots of the first primes (FIPS 180-4). SHA-256 has their upper halves.
constexpr uint64_t kCubeRoots[80] = {
    0x428A2F98D728AE22, 0x7137449123EF65CD, 0xB5C0FBCFEC4D3B2F, 0xE9B5DBA58189DBBC, 0x3956C25BF348B538,
    0x59F111F1B605D019, 0x923F82A4AF194F9B, 0xAB1C5ED5DA6D8118, 0xD807AA98A3030242, 0x12835B0145706FBE,
    0x243185BE4EE4B28C, 0x550C7DC3D5FFB4E2, 0x72BE5D74F27B896F, 0x80DEB1FE3B1696B1, 0x9BDC06A725C71235,
    0xC19BF174CF692694, 0xE49B69C19EF14AD2, 0xEFBE4786384F25E3, 0x0FC19DC68B8CD5B5, 0x240CA1CC77AC9C65,
    0x2DE92C6F592B0275, 0x4A7484AA6EA6E483, 0x5CB0A9DCBD41FBD4, 0x76F988DA831153B5, 0x983E5152EE66DFAB,
    0xA831C66D2DB43210, 0xB00327C898FB213F, 0xBF597FC7BEEF0EE4, 0xC6E00BF33DA88FC2, 0xD5A79147930AA725,
    0x06CA6351E003826F, 0x142929670A0E6E70, 0x27B70A8546D22FFC, 0x2E1B21385C26C926, 0x4D2C6DFC5AC42AED,
    0x53380D139D95B3DF, 0x650A73548BAF63DE, 0x766A0ABB3C77B2A8, 0x81C2C92E47EDAEE6, 0x92722C851482353B,
    0xA2BFE8A14CF10364, 0xA81A664BBC423001, 0xC24B8B70D0F89791, 0xC76C51A30654BE30, 0xD192E819D6EF5218,
    0xD69906245565A910, 0xF40E35855771202A, 0x106AA07032BBD1B8, 0x19A4C116B8D2D0C8, 0x1E376C085141AB53,
    0x2748774CDF8EEB99, 0x34B0BCB5E19B48A8, 0x391C0CB3C5C95A63, 0x4ED8AA4AE3418ACB, 0x5B9CCA4F7763E373,
    0x682E6FF3D6B2B8A3, 0x748F82EE5DEFB2FC, 0x78A5636F43172F60, 0x84C87814A1F0AB72, 0x8CC702081A6439EC,
    0x90BEFFFA23631E28, 0xA4506CEBDE82BDE9, 0xBEF9A3F7B2C67915, 0xC67178F2E372532B, 0xCA273ECEEA26619C,
    0xD186B8C721C0C207, 0xEADA7DD6CDE0EB1E, 0xF57D4F7FEE6ED178, 0x06F067AA72176FBA, 0x0A637DC5A2C898A6,
    0x113F9804BEF90DAE, 0x1B710B35131C471B, 0x28DB77F523047D84, 0x32CAAB7B40C72493, 0x3C9EBE0A15C9BEBC,
    0x431D67C49C100D4C, 0x4CC5D4BECB3E42B6, 0x597F299CFC657E2A, 0x5FCB6FAB3AD6FAEC, 0x6C44198C4A475817};

constexpr auto kShortCubeRoots = [] {
  std::array<uint32_t, 64> roots{};
  for (size_t index = 0; index < roots.size(); ++index) roots[index] = static_cast<uint32_t>(kCubeRoots[index] >> 32);
  return roots;
}();

__m128i load_lanes(const void* at) { return _mm_loadu_si128(static_cast<const __m128i*>(at)); }
void store_lanes(void* at, __m128i lanes) { _mm_storeu_si128(static_cast<__m128i*>(at), lanes); }

[[gnu::target("ssse3")]] __m128i reverse_bytes(__m128i lanes) {
  return _mm_shuffle_epi8(lanes, _mm_set_epi64x(0x0001020304050607, 0x08090A0B0C0D0E0F));
}

// Twenty rounds. `words` holds the last sixteen words of the schedule, and `earlier` is abcd of four rounds ago.
template <int Stage>
[[gnu::target("sha,sse4.1"), gnu::always_inline]] inline void sha1_stage(__m128i& abcd, __m128i& earlier,
                                                                         __m128i (&words)[4]) {
#pragma GCC unroll 5
  for (int step = Stage * 5; step < Stage * 5 + 5; ++step) {
    __m128i& four = words[step % 4];
    if (step >= 4)
      four = _mm_sha1msg2_epu32(_mm_xor_si128(_mm_sha1msg1_epu32(four, words[(step + 1) % 4]), words[(step + 2) % 4]),
                                words[(step + 3) % 4]);
    const __m128i input = step == 0 ? _mm_add_epi32(earlier, four) : _mm_sha1nexte_epu32(earlier, four);
    earlier = abcd;
    abcd = _mm_sha1rnds4_epu32(abcd, input, Stage);
  }
}

[[gnu::target("sha,sse4.1")]] void sha1_blocks(uint32_t (&state)[5], const char* at, const char* end) {
  __m128i abcd = _mm_shuffle_epi32(load_lanes(state), 0x1B);
  __m128i e = _mm_set_epi32(static_cast<int>(state[4]), 0, 0, 0);
  for (; at != end; at += 64) {
    __m128i words[4] = {reverse_bytes(load_lanes(at)), reverse_bytes(load_lanes(at + 16)),
                        reverse_bytes(load_lanes(at + 32)), reverse_bytes(load_lanes(at + 48))};
    const __m128i start = abcd;
    __m128i earlier = e;
    sha1_stage<0>(abcd, earlier, words);
    sha1_stage<1>(abcd, earlier, words);
    sha1_stage<2>(abcd, earlier, words);
    sha1_stage<3>(abcd, earlier, words);
    e = _mm_sha1nexte_epu32(earlier, e);
    abcd = _mm_add_epi32(abcd, start);
  }
  store_lanes(state, _mm_shuffle_epi32(abcd, 0x1B));
  state[4] = static_cast<uint32_t>(_mm_extract_epi32(e, 3));
}

[[gnu::target("sha,sse4.1")]] void sha256_blocks(uint32_t (&state)[8], const char* at, const char* end) {
  uint32_t arranged[] = {state[5], state[4], state[1], state[0], state[7], state[6], state[3], state[2]};
  __m128i abef = load_lanes(arranged);
  __m128i cdgh = load_lanes(arranged + 4);
  for (; at != end; at += 64) {
    const __m128i start[] = {abef, cdgh};
    __m128i words[4];
#pragma GCC unroll 16
    for (size_t step = 0; step < 16; ++step) {
      __m128i& four = words[step % 4];
      if (step < 4) {
        four = _mm_shuffle_epi32(reverse_bytes(load_lanes(at + 16 * step)), 0x1B);
      } else {
        const __m128i last = words[(step + 3) % 4];
        four = _mm_add_epi32(_mm_sha256msg1_epu32(four, words[(step + 1) % 4]),
                             _mm_alignr_epi8(last, words[(step + 2) % 4], 4));
        four = _mm_sha256msg2_epu32(four, last);
      }
      const __m128i input = _mm_add_epi32(four, load_lanes(&kShortCubeRoots[4 * step]));
      cdgh = _mm_sha256rnds2_epu32(cdgh, abef, input);
      abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_shuffle_epi32(input, 0x0E));
    }
    abef = _mm_add_epi32(abef, start[0]);
    cdgh = _mm_add_epi32(cdgh, start[1]);
  }
  store_lanes(arranged, abef);
  store_lanes(arranged + 4, cdgh);
  std::ranges::copy(std::array{arranged[3], arranged[2], arranged[7], arranged[6], arranged[1], arranged[0],
                               arranged[5], arranged[4]},
                    state);
}

template <int First, int Second, int Shift>
[[gnu::target("avx2"), gnu::always_inline]] inline __m128i mix_pair(__m128i pair) {
  const __m128i right = _mm_srli_epi64(pair, First) ^ _mm_srli_epi64(pair, Second) ^ _mm_srli_epi64(pair, Shift);
  return right ^ _mm_slli_epi64(pair, 64 - First) ^ _mm_slli_epi64(pair, 64 - Second);
}

// The schedule is worked out two words at a time in the vector unit, beside the rounds.
[[gnu::target("avx2,bmi,bmi2")]] void sha512_block(uint64_t (&state)[8], const char* at) {
  __m128i pairs[8];
  for (size_t index = 0; index < 8; ++index)
    pairs[index] = _mm_shuffle_epi32(reverse_bytes(load_lanes(at + 16 * index)), 0x4E);
  uint64_t v[8];
  std::memcpy(v, state, sizeof v);
  for (size_t first = 0; first < 80; first += 16) {
    uint64_t inputs[16];
#pragma GCC unroll 16
    for (size_t round = 0; round < 16; ++round) {
      if (const size_t pair = round / 2; round % 2 == 0) {
        store_lanes(inputs + round, _mm_add_epi64(pairs[pair], load_lanes(kCubeRoots + first + round)));
        pairs[pair] += mix_pair<1, 8, 7>(_mm_alignr_epi8(pairs[(pair + 1) % 8], pairs[pair], 8)) +
                       _mm_alignr_epi8(pairs[(pair + 5) % 8], pairs[(pair + 4) % 8], 8) +
                       mix_pair<19, 61, 6>(pairs[(pair + 7) % 8]);
      }
      // The eight variables take turns at each role, rather than move.
      const auto role = [&](size_t letter) -> uint64_t& { return v[(16 + letter - round) % 8]; };
      const uint64_t a = role(0), b = role(1), c = role(2), e = role(4), f = role(5), g = role(6);
      const uint64_t sum =
          role(7) + inputs[round] + ((e & f) ^ (~e & g)) + (std::rotr(e, 14) ^ std::rotr(e, 18) ^ std::rotr(e, 41));
      role(3) += sum;
      role(7) = sum + (std::rotr(a, 28) ^ std::rotr(a, 34) ^ std::rotr(a, 39)) + (((a ^ b) & (b ^ c)) ^ b);
    }
  }
  for (size_t index = 0; index < 8; ++index) state[index] += v[index];
}

constexpr int64_t crc_of_power(int exponent) {
  uint32_t remainder = 1;
  for (; exponent > 0; --exponent) remainder = remainder << 1 ^ (remainder >> 31) * kCrcPolynomial;
  return remainder;
}

// gzip's CRC takes the bits of each byte from the lowest. So its factors are mirrored too, and a product then comes out
// one place higher.
constexpr int64_t mirrored_crc_of_power(int exponent) {
  const int64_t remainder = crc_of_power(exponent - 1);
  uint64_t mirrored = 0;
  for (int bit = 0; bit < 32; ++bit) mirrored |= static_cast<uint64_t>(remainder >> bit & 1) << (63 - bit);
  return static_cast<int64_t>(mirrored);
}

// Something with the same remainder as `lanes` followed by so many zero bits.
template <bool Mirrored, int Bits>
[[gnu::target("pclmul")]] __m128i carry_forward(__m128i lanes) {
  constexpr int64_t kHigh = Mirrored ? mirrored_crc_of_power(Bits) : crc_of_power(Bits + 64);
  constexpr int64_t kLow = Mirrored ? mirrored_crc_of_power(Bits + 64) : crc_of_power(Bits);
  const __m128i powers = _mm_set_epi64x(kHigh, kLow);
  return _mm_clmulepi64_si128(lanes, powers, 0x00) ^ _mm_clmulepi64_si128(lanes, powers, 0x11);
}

template <bool Mirrored>
[[gnu::target("ssse3")]] __m128i in_crc_order(__m128i lanes) {
  return Mirrored ? lanes : reverse_bytes(lanes);
}

template <bool Mirrored>
[[gnu::target("pclmul,ssse3")]] __m128i crc_blocks(uint32_t crc, const char* at, const char* end) {
  __m128i lanes[4];
  for (size_t index = 0; index < 4; ++index) lanes[index] = in_crc_order<Mirrored>(load_lanes(at + 16 * index));
  lanes[0] ^= Mirrored ? _mm_set_epi32(0, 0, 0, static_cast<int>(crc)) : _mm_set_epi32(static_cast<int>(crc), 0, 0, 0);
  while ((at += 64) != end) {
#pragma GCC unroll 4
    for (size_t index = 0; index < 4; ++index)
      lanes[index] = carry_forward<Mirrored, 512>(lanes[index]) ^ in_crc_order<Mirrored>(load_lanes(at + 16 * index));
  }
  return in_crc_order<Mirrored>(carry_forward<Mirrored, 384>(lanes[0]) ^ carry_forward<Mirrored, 256>(lanes[1]) ^
                                carry_forward<Mirrored, 128>(lanes[2]) ^ lanes[3]);
}

size_t sha_block_bytes(std::string_view bytes) {
  return bytes.size() >= 64 && CPU_FEATURE_ACTIVE(SHA) && CPU_FEATURE_ACTIVE(SSE4_1) ? bytes.size() / 64 * 64 : 0;
}

}  // namespace

size_t take_sha1_blocks(uint32_t (&state)[5], std::string_view bytes) {
  const size_t size = sha_block_bytes(bytes);
  if (size > 0) sha1_blocks(state, bytes.data(), bytes.data() + size);
  return size;
}

size_t take_sha256_blocks(uint32_t (&state)[8], std::string_view bytes) {
  const size_t size = sha_block_bytes(bytes);
  if (size > 0) sha256_blocks(state, bytes.data(), bytes.data() + size);
  return size;
}

size_t take_sha512_blocks(uint64_t (&state)[8], std::string_view bytes) {
  const bool able = CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(BMI1) && CPU_FEATURE_ACTIVE(BMI2);
  const size_t size = able ? bytes.size() / 128 * 128 : 0;
  for (size_t at = 0; at < size; at += 128) sha512_block(state, bytes.data() + at);
  return size;
}

size_t fold_crc_blocks(CrcOrder order, uint32_t crc, std::string_view bytes, char (&folded)[16]) {
  const size_t size = CPU_FEATURE_ACTIVE(PCLMULQDQ) && CPU_FEATURE_ACTIVE(SSSE3) ? bytes.size() / 64 * 64 : 0;
  const auto fold = order == CrcOrder::LowBitFirst ? crc_blocks<true> : crc_blocks<false>;
  if (size > 0) store_lanes(folded, fold(crc, bytes.data(), bytes.data() + size));
  return size;
}

#else

size_t take_sha1_blocks(uint32_t (& /*state*/)[5], std::string_view /*bytes*/) { return 0; }
size_t take_sha256_blocks(uint32_t (& /*state*/)[8], std::string_view /*bytes*/) { return 0; }
size_t take_sha512_blocks(uint64_t (& /*state*/)[8], std::string_view /*bytes*/) { return 0; }
size_t fold_crc_blocks(CrcOrder /*order*/, uint32_t /*crc*/, std::string_view /*bytes*/, char (& /*folded*/)[16]) {
  return 0;
}

#endif

}  // namespace fuelsh
