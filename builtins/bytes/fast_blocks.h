// The inner loops of the digests, with the processor's own instructions. Each takes whole blocks from the front of
// `bytes` and gives how many bytes that was: none, on a processor that lacks the instructions.
#pragma once

#include <cstdint>
#include <string_view>

namespace fuelsh {

inline constexpr uint32_t kCrcPolynomial = 0x04C11DB7;

size_t take_md5_blocks(uint32_t (&state)[4], std::string_view bytes);  // on any processor
size_t take_sha1_blocks(uint32_t (&state)[5], std::string_view bytes);
size_t take_sha256_blocks(uint32_t (&state)[8], std::string_view bytes);
size_t take_sha512_blocks(uint64_t (&state)[8], std::string_view bytes);
enum class CrcOrder : bool { HighBitFirst, LowBitFirst };  // as cksum, or as gzip
// Gives 16 bytes whose CRC, from zero, is that of the bytes taken, from `crc`.
size_t fold_crc_blocks(CrcOrder order, uint32_t crc, std::string_view bytes, char (&folded)[16]);

}  // namespace fuelsh
