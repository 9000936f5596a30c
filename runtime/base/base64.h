// Base 64 (RFC 4648) into the caller's memory. It needs no meter: a caller that has one charges.
#pragma once

#include <cstddef>
#include <string_view>

namespace fuelsh {

constexpr size_t base64_size(size_t bytes) { return (bytes + 2) / 3 * 4; }
// Writes base64_size(bytes.size()) characters, padding included.
void encode_base64(std::string_view bytes, char* out);

constexpr size_t base64_decoded_room(size_t characters) { return characters / 4 * 3 + 2; }

struct Base64Decoded {
  size_t read = 0;     // stops at the first character that is no digit, which may be '=' or a newline
  size_t written = 0;  // a last group of two or three digits gives one or two bytes
  bool cut_short() const { return read % 4 == 1; }
};
// Writes at most base64_decoded_room(text.size()) bytes.
Base64Decoded decode_base64(std::string_view text, char* out);

}  // namespace fuelsh
