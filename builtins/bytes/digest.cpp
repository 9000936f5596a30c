#include "builtins/bytes/digest.h"

#include <md5.h>
#include <sha1.h>
#include <sha2.h>

#include <algorithm>
#include <bit>

#include "builtins/bytes/blake2b.h"
#include "builtins/bytes/fast_blocks.h"
#include "builtins/bytes/sm3.h"
#include "runtime/base/format.h"
#include "runtime/base/function_ref.h"

namespace fuelsh {
namespace {

// Gives the input's size.
uint64_t consume(Reader& input, Rate rate, FunctionRef<void(std::string_view)> add) {
  charge_bytes(128, rate);  // the last block
  uint64_t total = 0;
  while (true) {
    const Bytes chunk = input.chunk();
    if (chunk.empty()) return total;
    charge_bytes(chunk.size(), rate);
    add(chunk);
    total += chunk.size();
  }
}

constexpr Rate kLight{price::kHeavy.per_64_bytes / 2};

// libmd gets the bytes that complete a block or are left over, and all of them on a processor with no faster way.
template <auto Add, size_t BlockSize, class Context, class TakeBlocks>
void add_by_blocks(Context* context, uint64_t& bit_count, std::string_view bytes, TakeBlocks take_blocks) {
  const auto add = [&](std::string_view part) {
    Add(context, reinterpret_cast<const uint8_t*>(part.data()), part.size());
    bytes.remove_prefix(part.size());
  };
  add(bytes.substr(0, (BlockSize - bit_count / 8 % BlockSize) % BlockSize));
  const size_t taken = take_blocks(bytes);
  bit_count += uint64_t{taken} * 8;
  bytes.remove_prefix(taken);
  add(bytes);
}

void add_to_md5(MD5_CTX* context, std::string_view bytes) {
  add_by_blocks<MD5Update, MD5_BLOCK_LENGTH>(
      context, context->count, bytes, [&](std::string_view rest) { return take_md5_blocks(context->state, rest); });
}
void add_to_sha1(SHA1_CTX* context, std::string_view bytes) {
  add_by_blocks<SHA1Update, SHA1_BLOCK_LENGTH>(
      context, context->count, bytes, [&](std::string_view rest) { return take_sha1_blocks(context->state, rest); });
}
void add_to_sha256(SHA2_CTX* context, std::string_view bytes) {
  add_by_blocks<SHA256Update, SHA256_BLOCK_LENGTH>(context, context->bitcount[0], bytes, [&](std::string_view rest) {
    return take_sha256_blocks(context->state.st32, rest);
  });
}
void add_to_sha512(SHA2_CTX* context, std::string_view bytes) {
  add_by_blocks<SHA512Update, SHA512_BLOCK_LENGTH>(context, context->bitcount[0], bytes, [&](std::string_view rest) {
    return take_sha512_blocks(context->state.st64, rest);
  });
}

template <class Context, auto Start, auto Add, auto Finish>
String library_digest(Reader& input, size_t size) {
  Context context;
  Start(&context);
  consume(input, std::is_same_v<Context, MD5_CTX> ? kLight : price::kHeavy,
          [&](std::string_view bytes) { Add(&context, bytes); });
  uint8_t digest[SHA512_DIGEST_LENGTH];
  Finish(digest, &context);
  return in_hexadecimal({digest, size});
}

// SHA-224 is SHA-256 from another start, cut short (FIPS 180-4). libmd has it only from version 1.1.
void start_sha224(SHA2_CTX* context) {
  constexpr uint32_t kStart[] = {0xC1059ED8, 0x367CD507, 0x3070DD17, 0xF70E5939,
                                 0xFFC00B31, 0x68581511, 0x64F98FA7, 0xBEFA4FA4};
  SHA256Init(context);
  std::copy(std::begin(kStart), std::end(kStart), context->state.st32);
}

String blake2b(Reader& input, size_t size) {
  Blake2b hash(size);
  consume(input, kLight, [&](std::string_view bytes) { hash.add(bytes); });
  return in_hexadecimal({hash.finish().data(), size});
}

String sm3(Reader& input, size_t /*size*/) {
  Sm3 hash;
  consume(input, price::kHeavy, [&](std::string_view bytes) { hash.add(bytes); });
  return in_hexadecimal(hash.finish());
}

// Row N gives the remainder of a byte that N more follow, so that four are taken at a time.
constexpr auto kRemainders = [] {
  std::array<std::array<uint32_t, 256>, 4> table{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t remainder = byte << 24;
    for (auto& row : table) {
      for (int bit = 0; bit < 8; ++bit) remainder = remainder << 1 ^ (remainder >> 31) * kCrcPolynomial;
      row[byte] = remainder;
    }
  }
  return table;
}();

uint32_t add_to_crc(uint32_t crc, uint64_t byte) { return crc << 8 ^ kRemainders[0][(crc >> 24 ^ byte) & 255]; }

uint32_t add_words_to_crc(uint32_t crc, std::string_view bytes) {
  for (uint32_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    crc ^= __builtin_bswap32(word);
    crc = kRemainders[3][crc >> 24] ^ kRemainders[2][crc >> 16 & 255] ^ kRemainders[1][crc >> 8 & 255] ^
          kRemainders[0][crc & 255];
  }
  for (const char c : bytes) crc = add_to_crc(crc, static_cast<unsigned char>(c));
  return crc;
}

String posix_crc(Reader& input, size_t /*size*/) {
  uint32_t total = 0;
  const uint64_t size = consume(input, price::kByteLoop, [&](std::string_view bytes) {
    char folded[16];
    const size_t taken = fold_crc_blocks(CrcOrder::HighBitFirst, total, bytes, folded);
    if (taken > 0) total = add_words_to_crc(0, {folded, sizeof folded});
    total = add_words_to_crc(total, bytes.substr(taken));
  });
  for (uint64_t rest = size; rest != 0; rest >>= 8) total = add_to_crc(total, rest);
  return formatted("{} {}", ~total, size);
}

String bsd_sum(Reader& input, size_t /*size*/) {
  uint16_t sum = 0;
  const uint64_t size = consume(input, price::kByteLoop, [&](std::string_view bytes) {
    for (const char c : bytes) sum = static_cast<uint16_t>(std::rotr(sum, 1) + static_cast<unsigned char>(c));
  });
  return formatted("{:05} {:5}", sum, (size + 1023) / 1024);
}

String sysv_sum(Reader& input, size_t /*size*/) {
  uint32_t sum = 0;
  const uint64_t size = consume(input, price::kByteLoop, [&](std::string_view bytes) {
    for (const char c : bytes) sum += static_cast<unsigned char>(c);
  });
  while (sum > 0xFFFF) sum = (sum & 0xFFFF) + (sum >> 16);
  return formatted("{} {}", sum, (size + 511) / 512);
}

constexpr Digest kDigests[] = {
    {"md5", "MD5", 16, library_digest<MD5_CTX, MD5Init, add_to_md5, MD5Final>},
    {"sha1", "SHA1", 20, library_digest<SHA1_CTX, SHA1Init, add_to_sha1, SHA1Final>},
    {"sha224", "SHA224", 28, library_digest<SHA2_CTX, start_sha224, add_to_sha256, SHA256Final>},
    {"sha256", "SHA256", 32, library_digest<SHA2_CTX, SHA256Init, add_to_sha256, SHA256Final>},
    {"sha384", "SHA384", 48, library_digest<SHA2_CTX, SHA384Init, add_to_sha512, SHA384Final>},
    {"sha512", "SHA512", 64, library_digest<SHA2_CTX, SHA512Init, add_to_sha512, SHA512Final>},
    {"blake2b", "BLAKE2b", Blake2b::kLargestSize, blake2b},
    {"sm3", "SM3", Sm3::kSize, sm3},
    {"crc", "", 0, posix_crc},
    {"bsd", "", 0, bsd_sum},
    {"sysv", "", 0, sysv_sum},
};

}  // namespace

const Digest* find_digest(std::string_view Digest::* field, std::string_view value) {
  const Digest* found = std::ranges::find(kDigests, value, field);
  return found == std::end(kDigests) || value.empty() ? nullptr : found;
}

String in_hexadecimal(std::span<const uint8_t> bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  String text;
  text.reserve(bytes.size() * 2);
  for (const uint8_t byte : bytes) text.append({kDigits[byte >> 4], kDigits[byte & 15]});
  return text;
}

}  // namespace fuelsh
