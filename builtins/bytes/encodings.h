// Bytes as text: the encodings of RFC 4648, bits, and ZeroMQ's Z85.
#pragma once

#include "runtime/base/base64.h"
#include "runtime/io/reader.h"
#include "runtime/io/writer.h"

namespace fuelsh {

// `group_bytes` bytes make `group_digits` digits, and a short last group is padded with '='.
struct Encoding {
  size_t group_bytes;
  size_t group_digits;
  void (*encode)(std::string_view bytes, char* out);
  Base64Decoded (*decode)(std::string_view text, char* out);
  Rate rate;
  bool pads = true;

  size_t digits_for(size_t bytes) const { return (bytes * group_digits + group_bytes - 1) / group_bytes; }
  size_t padded(size_t digits) const { return (digits + group_digits - 1) / group_digits * group_digits; }
};

extern const Encoding kBase64Encoding, kBase64UrlEncoding, kBase32Encoding, kBase32HexEncoding, kBase16Encoding,
    kHighBitFirstEncoding, kLowBitFirstEncoding, kZ85Encoding;

// With no `columns`, writes no newline at all. False if a short last group cannot be padded.
bool encode_stream(Reader& input, Writer& out, const Encoding& encoding, size_t columns);
// False on bad input, after writing what came before it.
bool decode_stream(Reader& input, Writer& out, const Encoding& encoding, bool ignore_garbage);

}  // namespace fuelsh
