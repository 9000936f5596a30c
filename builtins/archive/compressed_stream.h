// Streams that compress what is written to them, or unpack what is read through them.
#pragma once

#include "builtins/archive/codec.h"
#include "runtime/io/reader.h"
#include "runtime/io/writer.h"

namespace fuelsh {

class Compressor final : public Stream {
 public:
  Compressor(Writer& sink, Compression kind, const EncoderSettings& settings)
      : sink_(sink), codec_(make_encoder(kind, settings)) {}
  // Writes the end. The sink is still to be flushed.
  void finish();
  uint64_t packed_size() const { return packed_size_; }
  // The input was not of the size that the settings gave.
  bool is_broken() const { return broken_; }

 private:
  Errno write_all(std::string_view text) override;
  Codec::Outcome step(std::string_view& text, bool last);

  Writer& sink_;
  std::unique_ptr<Codec> codec_;
  uint64_t packed_size_ = 0;
  bool broken_ = false;
};

// Damage looks like the end: then see damage().
class Decompressor final : public Stream {
 public:
  enum class Damage : uint8_t { None, TrailingGarbage, Truncated, Corrupt, WrongSum };

  Decompressor(Reader& source, Compression kind) : source_(source), kind_(kind), codec_(make_decoder(kind)) {}
  Damage damage() const { return damage_; }
  bool lost_data() const { return damage_ > Damage::TrailingGarbage; }
  uint64_t packed_size() const { return packed_size_; }
  const Original& original() const { return original_; }

 private:
  Result<Bytes> read_some(size_t most, Nanoseconds deadline) override;
  void end_member();

  Reader& source_;
  Compression kind_;
  std::unique_ptr<Codec> codec_;  // null at the end
  Bytes pending_;
  Original original_;
  uint64_t packed_size_ = 0;
  bool may_hold_output_ = false;
  Damage damage_ = Damage::None;
};

// At least `count` bytes unless the input ends first, which stay to be read.
Bytes peek(Reader& input, size_t count);
// Copies up to `most` bytes, or drops them if there is no `out`. Gives how many there were.
uint64_t copy_bytes(Reader& input, Writer* out, uint64_t most = UINT64_MAX);

}  // namespace fuelsh
