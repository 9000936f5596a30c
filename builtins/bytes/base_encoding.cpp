// base64 and base32 (RFC 4648).
#include <algorithm>

#include "builtins/support/utility.h"
#include "runtime/base/base64.h"

namespace fuelsh {
namespace {

struct EncodingOptions {
  bool decode = false;
  bool ignore_garbage = false;
  OptionValue wrap;
};

constexpr Option<EncodingOptions> kEncodingOptions[] = {
    {'d', "decode", &EncodingOptions::decode, "turn the text back into bytes"},
    {'i', "ignore-garbage", &EncodingOptions::ignore_garbage, "with -d: pass over whatever is no digit"},
    {'w', "wrap", &EncodingOptions::wrap, "COLUMNS", "break lines here rather than at 76; 0 for never"},
};

// `group_bytes` bytes make `group_digits` digits, and a short last group is padded with '='.
struct Encoding {
  size_t group_bytes;
  size_t group_digits;
  void (*encode)(std::string_view bytes, char* out);
  Base64Decoded (*decode)(std::string_view text, char* out);
  Rate rate;

  size_t digits_for(size_t bytes) const { return (bytes * group_digits + group_bytes - 1) / group_bytes; }
  size_t padded(size_t digits) const { return (digits + group_digits - 1) / group_digits * group_digits; }
};

constexpr std::string_view kBase32Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

void encode_base32(std::string_view bytes, char* out) {
  for (size_t at = 0; at < bytes.size(); at += 5) {
    const std::string_view group = bytes.substr(at, 5);
    uint64_t bits = 0;
    for (size_t i = 0; i < 5; ++i) bits = bits << 8 | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0U);
    for (size_t i = 0; i < 8; ++i) *out++ = i * 5 < group.size() * 8 ? kBase32Digits[bits >> (35 - 5 * i) & 31] : '=';
  }
}

Base64Decoded decode_base32(std::string_view text, char* out) {
  Base64Decoded done;
  for (uint32_t bits = 0, count = 0; done.read < text.size(); ++done.read) {
    const char c = text[done.read];
    if (!is_upper(c) && (c < '2' || c > '7')) break;
    bits = bits << 5 | static_cast<uint32_t>(is_upper(c) ? c - 'A' : c - '2' + 26);
    count += 5;
    if (count >= 8) out[done.written++] = static_cast<char>(bits >> (count -= 8));
  }
  return done;
}

constexpr Encoding kSixBits{3, 4, encode_base64, decode_base64, price::kByteLoop};
constexpr Encoding kFiveBits{5, 8, encode_base32, decode_base32, price::kHeavy};

void encode(Reader& input, Writer& out, const Encoding& encoding, size_t columns) {
  Bytes pending;
  String text;
  size_t column = 0;
  for (bool more = true; more && !failed(out.error());) {
    const Bytes chunk = input.chunk();
    more = !chunk.empty();
    if (pending.empty()) pending = chunk;
    else pending.append(chunk);
    const size_t count = more ? pending.size() - pending.size() % encoding.group_bytes : pending.size();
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
}

// Writes what it can, even of a bad group. Padded texts may follow one another.
bool decode_groups(std::string_view text, Writer& out, const Encoding& encoding) {
  while (!text.empty()) {
    charge(price::kItem);
    char* room = out.reserve(base64_decoded_room(text.size()));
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

bool decode(Reader& input, Writer& out, const Encoding& encoding, bool ignore_garbage) {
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

template <const Encoding& Chosen>
Status run_encoding(Process& process, const EncodingOptions& options, Operands paths) {
  const int64_t columns = parse_integer(options.wrap.value_or("76")).value_or(-1);
  if (columns < 0) return process.fail("invalid wrap size: ‘{}’", options.wrap.value_or(""));
  if (paths.size() > 1) return usage_error(process, formatted("extra operand ‘{}’", paths[1]));
  for_each_input(process, paths, [&](Reader& input, std::string_view /*path*/) {
    if (!options.decode) encode(input, process.out(), Chosen, static_cast<size_t>(columns));
    else if (!decode(input, process.out(), Chosen, options.ignore_garbage)) process.fail("invalid input");
  });
  return process.status();
}

}  // namespace

extern constexpr Utility kBase64 =
    utility<run_encoding<kSixBits>, kEncodingOptions>("base64", "[FILE]", "write bytes in base 64, or read them back");
extern constexpr Utility kBase32 =
    utility<run_encoding<kFiveBits>, kEncodingOptions>("base32", "[FILE]", "write bytes in base 32, or read them back");

}  // namespace fuelsh
