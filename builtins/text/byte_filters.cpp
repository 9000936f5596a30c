#include "builtins/text/byte_filters.h"

#include <array>
#include <bit>

#include "runtime/base/processor.h"

namespace fuelsh {
namespace {

// How far a filter has come.
struct Progress {
  size_t read = 0;
  size_t written = 0;
};

#ifdef __x86_64__
constexpr size_t kLanes = 32;

bool worth_vectors(std::string_view text) { return text.size() >= kLanes && CPU_FEATURE_ACTIVE(AVX2); }

// For each mask of eight bytes, the shuffle that packs the chosen ones at the front.
constexpr std::array<uint64_t, 256> kPackings = [] {
  std::array<uint64_t, 256> packings{};
  for (unsigned mask = 0; mask < packings.size(); ++mask) {
    for (int bit = 7; bit >= 0; --bit) {
      if ((mask >> bit & 1) != 0) packings[mask] = packings[mask] << 8 | static_cast<uint64_t>(bit);
    }
  }
  return packings;
}();

[[gnu::target("avx2")]] __m256i load(const char* at) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at));
}
[[gnu::target("avx2")]] __m256i table_at(const uint8_t* row) {
  return _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(row)));
}
[[gnu::target("avx2")]] __m256i high_halves(__m256i bytes) {
  return _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(15));
}

[[gnu::target("avx2")]] size_t translate_vectors(std::string_view text, const ByteMap& map, char* out) {
  const unsigned changed_rows = map.changed_rows;
  size_t at = 0;
  for (; at + kLanes <= text.size(); at += kLanes) {
    __m256i bytes = load(text.data() + at);
    const __m256i columns = _mm256_and_si256(bytes, _mm256_set1_epi8(15));
    const __m256i rows = high_halves(bytes);
    for (unsigned left = changed_rows; left != 0; left &= left - 1) {
      const auto row = static_cast<size_t>(std::countr_zero(left));
      const __m256i in_row = _mm256_cmpeq_epi8(rows, _mm256_set1_epi8(static_cast<char>(row)));
      bytes = _mm256_add_epi8(bytes,
                              _mm256_and_si256(in_row, _mm256_shuffle_epi8(table_at(map.shifts + row * 16), columns)));
    }
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + at), bytes);
  }
  return at;
}

[[gnu::target("avx2")]] char* pack_eight(__m128i bytes, uint32_t keep, char* out) {
  const __m128i order = _mm_cvtsi64_si128(static_cast<int64_t>(kPackings[keep & 255]));
  _mm_storel_epi64(reinterpret_cast<__m128i*>(out), _mm_shuffle_epi8(bytes, order));
  return out + __builtin_popcount(keep & 255);
}

// Drops the members of the set: all of them, or only those that repeat the byte before.
template <bool OnlyRepeats>
[[gnu::target("avx2")]] Progress drop_vectors(std::string_view text, const ByteSet& set, int& previous, char* out) {
  const __m256i low_rows = table_at(set.rows);
  const __m256i high_rows = table_at(set.rows + 16);
  const __m256i bits = _mm256_set1_epi64x(static_cast<int64_t>(0x8040201008040201));
  __m256i earlier = _mm256_set1_epi8(static_cast<char>(previous < 0 ? ~text[0] : previous));
  char* next = out;
  size_t at = 0;
  for (; at + kLanes <= text.size(); at += kLanes) {
    const __m256i bytes = load(text.data() + at);
    const __m256i rows =
        _mm256_or_si256(_mm256_shuffle_epi8(low_rows, bytes),
                        _mm256_shuffle_epi8(high_rows, _mm256_xor_si256(bytes, _mm256_set1_epi8(-128))));
    const __m256i bit = _mm256_shuffle_epi8(bits, high_halves(bytes));
    __m256i dropped = _mm256_cmpeq_epi8(_mm256_and_si256(rows, bit), bit);
    if constexpr (OnlyRepeats) {
      const __m256i before = _mm256_alignr_epi8(bytes, _mm256_permute2x128_si256(earlier, bytes, 0x21), 15);
      dropped = _mm256_and_si256(dropped, _mm256_cmpeq_epi8(bytes, before));
      earlier = bytes;
    }
    const uint32_t keep = ~static_cast<uint32_t>(_mm256_movemask_epi8(dropped));
    if (keep == UINT32_MAX) {
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(next), bytes);
      next += kLanes;
      continue;
    }
    const __m128i low = _mm256_castsi256_si128(bytes);
    const __m128i high = _mm256_extracti128_si256(bytes, 1);
    next = pack_eight(low, keep, next);
    next = pack_eight(_mm_srli_si128(low, 8), keep >> 8, next);
    next = pack_eight(high, keep >> 16, next);
    next = pack_eight(_mm_srli_si128(high, 8), keep >> 24, next);
  }
  previous = _mm256_extract_epi8(earlier, 31) & 255;
  return {at, static_cast<size_t>(next - out)};
}
#endif

template <bool OnlyRepeats>
size_t drop(std::string_view text, const ByteSet& set, int& previous, char* out) {
  Progress done;
#ifdef __x86_64__
  if (worth_vectors(text)) done = drop_vectors<OnlyRepeats>(text, set, previous, out);
#endif
  for (const char c : text.substr(done.read)) {
    const auto byte = static_cast<uint8_t>(c);
    out[done.written] = c;
    done.written += set.has(byte) && (!OnlyRepeats || byte == previous) ? 0 : 1;
    previous = byte;
  }
  return done.written;
}

}  // namespace

size_t translate_bytes(std::string_view text, const ByteMap& map, char* out) {
  size_t at = 0;
#ifdef __x86_64__
  if (worth_vectors(text)) at = translate_vectors(text, map, out);
#endif
  for (; at < text.size(); ++at) out[at] = static_cast<char>(text[at] + map.shifts[static_cast<uint8_t>(text[at])]);
  return at;
}

size_t delete_bytes(std::string_view text, const ByteSet& set, char* out) {
  int previous = -1;
  return drop<false>(text, set, previous, out);
}

size_t squeeze_bytes(std::string_view text, const ByteSet& set, int& previous, char* out) {
  return drop<true>(text, set, previous, out);
}

}  // namespace fuelsh
