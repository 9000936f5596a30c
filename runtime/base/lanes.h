// Sixteen bytes at once, for finding the end of a short run: where a loop ends is hard to predict.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace fuelsh {

inline constexpr size_t kLaneCount = 16;
using Lanes = unsigned char __attribute__((vector_size(kLaneCount)));

[[gnu::always_inline]] inline Lanes lanes_at(const char* bytes) {
  Lanes lanes;
  std::memcpy(&lanes, bytes, sizeof lanes);
  return lanes;
}

// Of what a comparison gave; kLaneCount if none is.
[[gnu::always_inline]] inline size_t first_true(auto compared) {
#ifdef __x86_64__
  using Bytes = char __attribute__((vector_size(kLaneCount)));
  return static_cast<size_t>(
      __builtin_ctz(static_cast<unsigned>(__builtin_ia32_pmovmskb128(Bytes(compared))) | 1U << kLaneCount));
#else
  using Halves = uint64_t __attribute__((vector_size(kLaneCount)));
  const auto halves = Halves(compared);
  return static_cast<size_t>(halves[0] != 0 ? std::countr_zero(halves[0]) : 64 + std::countr_zero(halves[1])) / 8;
#endif
}

}  // namespace fuelsh
