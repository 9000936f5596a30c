#include "builtins/archive/compressed_stream.h"

#include <algorithm>

#include "runtime/base/text.h"

namespace fuelsh {

Codec::Outcome Compressor::step(std::string_view& text, bool last) {
  constexpr size_t kRoom = 4 << 10;
  char* start = sink_.reserve(kRoom);
  std::span<char> room(start, kRoom);
  const Codec::Outcome outcome = codec_->step(text, room, last);
  sink_.commit(room.data());
  packed_size_ += kRoom - room.size();
  broken_ |= outcome == Codec::Outcome::Corrupt;
  return outcome;
}

Errno Compressor::write_all(std::string_view text) {
  while (!text.empty() && !broken_) step(text, false);
  return broken_ ? Errno::Io : sink_.error();
}

void Compressor::finish() {
  for (std::string_view nothing; !broken_ && step(nothing, true) == Codec::Outcome::More;) charge(price::kItem);
}

Result<Bytes> Decompressor::read_some(size_t most, Nanoseconds /*deadline*/) {
  Bytes out;
  const size_t size = std::min(most, kChunk);
  std::span<char> room(out.extend(size), size);
  while (codec_ && room.size() == size) {
    charge(price::kItem);
    if (pending_.empty() && !may_hold_output_ && (pending_ = source_.chunk()).empty()) {
      damage_ = Damage::Truncated;
      codec_.reset();
      break;
    }
    std::string_view input = pending_;
    const Codec::Outcome outcome = codec_->step(input, room, false);
    packed_size_ += pending_.size() - input.size();
    pending_.remove_prefix(pending_.size() - input.size());
    may_hold_output_ = room.empty();
    if (outcome == Codec::Outcome::End) {
      end_member();
    } else if (outcome != Codec::Outcome::More) {
      damage_ = outcome == Codec::Outcome::WrongSum ? Damage::WrongSum : Damage::Corrupt;
      codec_.reset();
    }
  }
  return out.slice(0, size - room.size());
}

void Decompressor::end_member() {
  if (original_.name.empty()) original_ = codec_->original();
  codec_.reset();
  may_hold_output_ = false;
  if (kind_ == Compression::Deflate) return;
  // Zeros are padding.
  size_t start = kNowhere;
  do {
    charge_bytes(std::min(start = pending_.view().find_first_not_of('\0'), pending_.size()), price::kByteLoop);
  } while (start == kNowhere && !(pending_ = source_.chunk()).empty());
  if (start == kNowhere) return;
  source_.put_back(std::exchange(pending_, {}).slice(start));
  const Bytes next = peek(source_, kLongestMagic);
  if (compression_of(next) == kind_) codec_ = make_decoder(kind_);
  else damage_ = is_cut_magic(kind_, next) ? Damage::Truncated : Damage::TrailingGarbage;
}

Bytes peek(Reader& input, size_t count) {
  if (input.at_end()) return {};
  Bytes bytes = input.chunk(count);
  while (bytes.size() < count && !input.at_end()) bytes.append(input.chunk(count - bytes.size()));
  input.put_back(bytes);
  return bytes;
}

uint64_t copy_bytes(Reader& input, Writer* out, uint64_t most) {
  uint64_t count = 0;
  while (count < most && (out == nullptr || !failed(out->error())) && !input.at_end()) {
    const Bytes chunk = input.chunk(std::min<uint64_t>(most - count, Stream::kChunk));
    if (out != nullptr) out->write(chunk);
    count += chunk.size();
  }
  return count;
}

}  // namespace fuelsh
