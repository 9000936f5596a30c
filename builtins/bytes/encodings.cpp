#include "builtins/bytes/encodings.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "runtime/base/text.h"

namespace fuelsh {
namespace {

struct Alphabet {
  constexpr explicit Alphabet(std::string_view text) : digits(text) {
    values.fill(-1);
    for (size_t at = 0; at < text.size(); ++at) values[static_cast<unsigned char>(text[at])] = static_cast<int8_t>(at);
  }
  // -1 for what is no digit.
  int value(char c) const { return values[static_cast<unsigned char>(c)]; }
  constexpr size_t bits() const { return static_cast<size_t>(std::countr_zero(digits.size())); }
  constexpr size_t group_bits() const { return std::lcm(bits(), size_t{8}); }

  std::string_view digits;
  std::array<int8_t, 256> values{};
};

constexpr Alphabet kUrlAlphabet("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");
constexpr Alphabet kBase32Alphabet("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567");
constexpr Alphabet kBase32HexAlphabet("0123456789ABCDEFGHIJKLMNOPQRSTUV");
constexpr Alphabet kBase16Alphabet("0123456789ABCDEF");
constexpr Alphabet kBitAlphabet("01");
constexpr Alphabet kZ85Alphabet(
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#");

template <const Alphabet& Digits>
void encode_bit_groups(std::string_view bytes, char* out) {
  constexpr size_t kBits = Digits.bits();
  constexpr size_t kGroupBits = Digits.group_bits();
  for (size_t at = 0; at < bytes.size(); at += kGroupBits / 8) {
    const std::string_view group = bytes.substr(at, kGroupBits / 8);
    uint64_t bits = 0;
    for (size_t i = 0; i < kGroupBits / 8; ++i)
      bits = bits << 8 | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0U);
    for (size_t done = 0; done < kGroupBits; done += kBits)
      *out++ = done < group.size() * 8 ? Digits.digits[bits >> (kGroupBits - kBits - done) & ((1 << kBits) - 1)] : '=';
  }
}

template <const Alphabet& Digits>
Base64Decoded decode_bit_groups(std::string_view text, char* out) {
  Base64Decoded done;
  for (size_t bits = 0, count = 0; done.read < text.size() && Digits.value(text[done.read]) >= 0; ++done.read) {
    bits = bits << Digits.bits() | static_cast<size_t>(Digits.value(text[done.read]));
    count += Digits.bits();
    if (count >= 8) out[done.written++] = static_cast<char>(bits >> (count -= 8));
  }
  return done;
}

template <const Alphabet& Digits>
constexpr Encoding in_bit_groups() {
  return {Digits.group_bits() / 8, Digits.group_bits() / Digits.bits(), encode_bit_groups<Digits>,
          decode_bit_groups<Digits>, price::kHeavy};
}

void encode_low_bit_first(std::string_view bytes, char* out) {
  for (const char c : bytes) {
    for (int bit = 0; bit < 8; ++bit) *out++ = static_cast<char>('0' + (c >> bit & 1));
  }
}

Base64Decoded decode_low_bit_first(std::string_view text, char* out) {
  Base64Decoded done;
  for (int byte = 0; done.read < text.size() && kBitAlphabet.value(text[done.read]) >= 0;) {
    byte = byte >> 1 | kBitAlphabet.value(text[done.read]) << 7;
    if (++done.read % 8 == 0) out[done.written++] = static_cast<char>(byte);
  }
  return done;
}

void encode_z85(std::string_view bytes, char* out) {
  for (size_t at = 0; at < bytes.size(); at += 4, out += 5) {
    uint32_t word = 0;
    for (const char c : bytes.substr(at, 4)) word = word << 8 | static_cast<unsigned char>(c);
    for (int digit = 4; digit >= 0; --digit, word /= 85) out[digit] = kZ85Alphabet.digits[word % 85];
  }
}

Base64Decoded decode_z85(std::string_view text, char* out) {
  Base64Decoded done;
  for (uint64_t word = 0; done.read < text.size() && kZ85Alphabet.value(text[done.read]) >= 0;) {
    word = word * 85 + static_cast<uint64_t>(kZ85Alphabet.value(text[done.read]));
    if (word > UINT32_MAX) break;
    if (++done.read % 5 != 0) continue;
    for (const int shift : {24, 16, 8, 0}) out[done.written++] = static_cast<char>(word >> shift);
    word = 0;
  }
  return done;
}

// Writes what it can, even of a bad group. Padded texts may follow one another.
bool decode_groups(std::string_view text, Writer& out, const Encoding& encoding) {
  while (!text.empty()) {
    charge(price::kItem);
    char* room = out.reserve(text.size() + 2);
    const Base64Decoded done = encoding.decode(text, room);
    out.commit(room + done.written);
    const size_t end = encoding.padded(done.read);
    const std::string_view padding = text.substr(done.read, end - done.read);
    if (end == 0 || end > text.size() || encoding.digits_for(done.written) != done.read ||
        padding.find_first_not_of('=') != kNowhere)
      return false;
    text.remove_prefix(end);
  }
  return true;
}

}  // namespace

constexpr Encoding kBase64Encoding{3, 4, encode_base64, decode_base64, price::kByteLoop};
constexpr Encoding kBase64UrlEncoding = in_bit_groups<kUrlAlphabet>();
constexpr Encoding kBase32Encoding = in_bit_groups<kBase32Alphabet>();
constexpr Encoding kBase32HexEncoding = in_bit_groups<kBase32HexAlphabet>();
constexpr Encoding kBase16Encoding = in_bit_groups<kBase16Alphabet>();
constexpr Encoding kHighBitFirstEncoding = in_bit_groups<kBitAlphabet>();
constexpr Encoding kLowBitFirstEncoding{1, 8, encode_low_bit_first, decode_low_bit_first, price::kHeavy};
constexpr Encoding kZ85Encoding{4, 5, encode_z85, decode_z85, price::kHeavy, false};

bool encode_stream(Reader& input, Writer& out, const Encoding& encoding, size_t columns) {
  Bytes pending;
  String text;
  size_t column = 0;
  for (bool more = true; more && !failed(out.error());) {
    const Bytes chunk = input.chunk();
    more = !chunk.empty();
    if (pending.empty()) pending = chunk;
    else pending.append(chunk);
    const size_t count = more ? pending.size() - pending.size() % encoding.group_bytes : pending.size();
    if (!encoding.pads && count % encoding.group_bytes != 0) return false;
    charge_bytes(count, encoding.rate);
    text.resize(encoding.padded(encoding.digits_for(count)));
    encoding.encode(pending.view().substr(0, count), text.data());
    pending = Bytes(pending.view().substr(count));
    std::string_view rest = text;
    for (; columns > 0 && column + rest.size() >= columns; column = 0) {
      charge(2 * price::kStep);
      out.line(rest.substr(0, columns - column));
      rest.remove_prefix(columns - column);
    }
    out.write(rest);
    column += rest.size();
  }
  if (columns > 0 && column > 0) out.put('\n');
  return true;
}

bool decode_stream(Reader& input, Writer& out, const Encoding& encoding, bool ignore_garbage) {
  String text;
  for (Bytes chunk; !(chunk = input.chunk(Stream::kChunk / 4)).empty();) {
    charge_bytes(chunk.size(), ignore_garbage ? Rate{2 * price::kHeavy.per_64_bytes} : encoding.rate);
    for (std::string_view rest = chunk; !rest.empty(); charge(2 * price::kStep)) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      text += line;
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
    if (char unused[2]; ignore_garbage)
      std::erase_if(text, [&](char c) { return c != '=' && encoding.decode({&c, 1}, unused).read == 0; });
    const size_t whole = text.size() - text.size() % encoding.group_digits;
    if (!decode_groups({text.data(), whole}, out, encoding)) return false;
    text.erase(0, whole);
  }
  return decode_groups(text, out, encoding);
}

}  // namespace fuelsh
