// The sizes that small blocks are rounded up to. They are mimalloc's: every 16 bytes up to 128, then four to a
// doubling.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace fuelsh {

inline constexpr size_t kLargestClassed = 128 << 10;
inline constexpr size_t kLargestCommon = 4096;

constexpr size_t size_class_of(size_t bytes) {
  if (bytes <= 128) return bytes == 0 ? 0 : (bytes - 1) / 16;
  const auto shift = static_cast<size_t>(std::bit_width(bytes - 1)) - 3;
  return shift * 4 + ((bytes - 1) >> shift) - 16;
}

constexpr size_t size_of_class(size_t index) {
  return index < 8 ? (index + 1) * 16 : (index % 4 + 5) << (index / 4 + 3);
}

inline constexpr size_t kSizeClasses = size_class_of(kLargestClassed) + 1;
inline constexpr size_t kCommonClasses = size_class_of(kLargestCommon) + 1;

// The same as size_class_of, without a branch, for no more than kLargestCommon bytes.
inline size_t common_class_of(size_t bytes) {
  static constexpr auto kBySixteens = [] {
    std::array<uint8_t, kLargestCommon / 16 + 1> classes{};
    for (size_t at = 0; at < classes.size(); ++at) classes[at] = static_cast<uint8_t>(size_class_of(at * 16));
    return classes;
  }();
  return kBySixteens[(bytes + 15) / 16];
}

}  // namespace fuelsh
