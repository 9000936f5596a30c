#include "runtime/base/base64.h"

#include <array>
#include <cstdint>

namespace fuelsh {
namespace {

constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr uint8_t kNoDigit = 0xFF;
constexpr std::array<uint8_t, 256> kValues = [] {
  std::array<uint8_t, 256> values{};
  values.fill(kNoDigit);
  for (uint8_t digit = 0; digit < 64; ++digit) values[static_cast<unsigned char>(kDigits[digit])] = digit;
  return values;
}();

void encode_group(uint32_t bits, char* out) {
  out[0] = kDigits[bits >> 18];
  out[1] = kDigits[bits >> 12 & 63];
  out[2] = kDigits[bits >> 6 & 63];
  out[3] = kDigits[bits & 63];
}

}  // namespace

void encode_base64(std::string_view bytes, char* out) {
  const auto byte = [&](size_t index) -> uint32_t { return static_cast<unsigned char>(bytes[index]); };
  for (; bytes.size() >= 3; bytes.remove_prefix(3), out += 4) encode_group(byte(0) << 16 | byte(1) << 8 | byte(2), out);
  if (bytes.empty()) return;
  encode_group(byte(0) << 16 | (bytes.size() == 2 ? byte(1) << 8 : 0), out);
  if (bytes.size() == 1) out[2] = '=';
  out[3] = '=';
}

Base64Decoded decode_base64(std::string_view text, char* out) {
  const auto value = [&](size_t index) -> uint32_t { return kValues[static_cast<unsigned char>(text[index])]; };
  size_t at = 0;
  size_t written = 0;
  for (; at + 4 <= text.size() && (value(at) | value(at + 1) | value(at + 2) | value(at + 3)) != kNoDigit; at += 4) {
    const uint32_t bits = value(at) << 18 | value(at + 1) << 12 | value(at + 2) << 6 | value(at + 3);
    out[written++] = static_cast<char>(bits >> 16);
    out[written++] = static_cast<char>(bits >> 8);
    out[written++] = static_cast<char>(bits);
  }
  for (uint32_t bits = 0, count = 0; at < text.size() && value(at) != kNoDigit; ++at) {
    bits = bits << 6 | value(at);
    count += 6;
    if (count >= 8) out[written++] = static_cast<char>(bits >> (count -= 8));
  }
  return {at, written};
}

}  // namespace fuelsh
