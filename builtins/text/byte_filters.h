// tr's inner loops, with AVX2 where the processor has it. Callers charge, the same on every path.
#pragma once

#include <cstdint>
#include <string_view>

namespace fuelsh {

class ByteSet {
 public:
  void add(uint8_t byte) { rows[row_of(byte)] |= bit_of(byte); }
  bool has(uint8_t byte) const { return (rows[row_of(byte)] & bit_of(byte)) != 0; }

  // Laid out for a shuffle: the top bit and the low four choose a row, and the other three a bit.
  uint8_t rows[32] = {};

 private:
  static unsigned row_of(uint8_t byte) { return (byte & 15U) | (byte >> 7U) << 4U; }
  static uint8_t bit_of(uint8_t byte) { return static_cast<uint8_t>(1U << (byte >> 4U & 7U)); }
};

class ByteMap {
 public:
  void set(uint8_t from, uint8_t to) {
    shifts[from] = static_cast<uint8_t>(to - from);
    changed_rows |= 1U << (from >> 4U);
  }

  uint8_t shifts[256] = {};   // what to add to each byte
  unsigned changed_rows = 0;  // of 16 bytes each
};

// Each writes at most text.size() bytes to `out`, which may be the text itself, and gives how many.
size_t translate_bytes(std::string_view text, const ByteMap& map, char* out);
size_t delete_bytes(std::string_view text, const ByteSet& set, char* out);
// `previous` is the byte before the text, or -1; it is moved on.
size_t squeeze_bytes(std::string_view text, const ByteSet& set, int& previous, char* out);

}  // namespace fuelsh
