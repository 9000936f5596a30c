// The input of a dump: several files read as one, from an offset and up to a length.
#pragma once

#include "builtins/support/utility.h"

namespace fuelsh {

class ByteSource {
 public:
  // No paths means standard input. Files that cannot be read are reported and passed over.
  ByteSource(Process& process, Operands paths);

  // False if the input ended first.
  bool skip(uint64_t count);
  void limit_to(uint64_t count) { left_ = count; }
  // `count` bytes, or fewer at the end. The view lasts until the next call.
  std::string_view take(size_t count);
  // Counted from the start of the first file.
  uint64_t offset() const { return offset_; }
  bool opened_any() const { return opened_any_; }

 private:
  bool open_next();
  Bytes fetch(uint64_t most);

  Process& process_;
  Operands paths_;
  std::string_view path_;
  std::optional<Reader> input_;
  Bytes buffer_;
  uint64_t left_ = UINT64_MAX;
  uint64_t offset_ = 0;
  bool opened_any_ = false;
};

// A count as the dump tools take it: decimal, 0x hexadecimal or 0 octal, and then b (512), k, KB, KiB, M and so on.
std::optional<uint64_t> parse_byte_count(std::string_view text);

constexpr bool is_printable_byte(int byte) { return byte >= ' ' && byte <= '~'; }
// "nul", "soh" and so on, up to "sp"; and "del". Empty for any other byte.
std::string_view control_name(unsigned char byte);
// "\\n" and the like; empty if C has no short escape for the byte.
std::string_view c_escape(unsigned char byte);

// Up to eight bytes as a number, the lowest first. Those that are missing are zero.
inline uint64_t little_endian(std::string_view bytes) {
  uint64_t number = 0;
  for (size_t index = bytes.size(); index-- > 0;) number = number << 8 | static_cast<unsigned char>(bytes[index]);
  return number;
}
inline int64_t sign_extended(uint64_t number, size_t bytes) {
  return static_cast<int64_t>(number << (64 - 8 * bytes)) >> (64 - 8 * bytes);
}

}  // namespace fuelsh
