// The SM3 digest (GB/T 32905-2016), which no library that we link has.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace fuelsh {

class Sm3 {
 public:
  static constexpr size_t kSize = 32;

  void add(std::string_view bytes);
  std::array<uint8_t, kSize> finish();

 private:
  void compress();

  std::array<uint32_t, 8> state_{0x7380166F, 0x4914B2B9, 0x172442D7, 0xDA8A0600,
                                 0xA96F30BC, 0x163138AA, 0xE38DEE4D, 0xB0FB0E4E};
  std::array<uint32_t, 68> words_{};  // the block, and then its expansion
  uint64_t count_ = 0;
};

}  // namespace fuelsh
