// BLAKE2b without a key (RFC 7693). The caller charges.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace fuelsh {

class Blake2b {
 public:
  static constexpr size_t kLargestSize = 64;

  explicit Blake2b(size_t size);
  void add(std::string_view bytes);
  // The digest is the first `size` bytes.
  std::array<uint8_t, kLargestSize> finish();

 private:
  static constexpr size_t kBlockSize = 128;
  void compress(bool last);

  std::array<uint64_t, 8> state_;
  std::array<char, kBlockSize> block_{};
  size_t filled_ = 0;
  uint64_t total_ = 0;
};

}  // namespace fuelsh
