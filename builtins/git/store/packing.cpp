#include "builtins/git/store/packing.h"

#include <zlib.h>

namespace fuelsh::git {
namespace {

uint32_t add_to_adler(uint32_t sum, View bytes) {
  charge_bytes(bytes.size(), {price::kByteLoop.per_64_bytes / 2});
  if (bytes.empty()) return sum;
  return static_cast<uint32_t>(adler32_z(sum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

unsigned take_byte(View& bytes) {
  const auto byte = static_cast<unsigned char>(bytes[0]);
  bytes.remove_prefix(1);
  return byte;
}

std::optional<uint64_t> take_delta_size(View& bytes) {
  uint64_t size = 0;
  for (int shift = 0; !bytes.empty() && shift < 56; shift += 7) {
    const unsigned byte = take_byte(bytes);
    size |= uint64_t{byte & 0x7F} << shift;
    if (byte < 0x80) return size;
  }
  return std::nullopt;
}

// What the next instruction adds: bytes of its own, or a part of the base. Empty if it is damaged.
View take_delta_piece(View base, View& delta) {
  charge(price::kItem);
  const unsigned command = take_byte(delta);
  if (command < 0x80) {
    const View literal = command <= delta.size() ? delta.substr(0, command) : View();
    delta.remove_prefix(literal.size());
    return literal;
  }
  uint64_t fields = 0;  // four bytes of offset and three of size, of which the command says which are present
  for (int byte = 0; byte < 7; ++byte) {
    if ((command >> byte & 1) == 0) continue;
    if (delta.empty()) return {};
    fields |= uint64_t{take_byte(delta)} << (8 * byte);
  }
  const uint64_t offset = fields & UINT32_MAX;
  const uint64_t size = fields >> 32 != 0 ? fields >> 32 : 0x10000;
  return offset + size <= base.size() ? base.substr(offset, size) : View();
}

}  // namespace

String deflated(View head, View rest) {
  const std::unique_ptr<Codec> codec = make_encoder(Compression::Deflate, {.level = 1});
  String out = "\x78\x01";
  const auto step = [&](View& input, bool last) {
    char block[4096];
    std::span<char> room(block);
    const Codec::Outcome outcome = codec->step(input, room, last);
    out.append(block, sizeof block - room.size());
    return outcome;
  };
  for (View part : {head, rest}) {
    while (!part.empty()) step(part, false);
  }
  for (View none; step(none, true) != Codec::Outcome::End;) continue;
  append_big_endian(out, add_to_adler(add_to_adler(1, head), rest));
  return out;
}

Inflation::Inflation(FunctionRef<View()> more) : more_(more), codec_(make_decoder(Compression::Deflate)) {
  charge(3 * price::kUtility);
  const uint32_t header = take_bytes(2).value_or(1);
  if ((header & 0x8F20) != 0x0800 || header % 31 != 0) outcome_ = Codec::Outcome::Corrupt;
}

std::optional<uint32_t> Inflation::take_bytes(int count) {
  uint32_t word = 0;
  for (; count > 0; --count) {
    if (input_.empty() && (input_ = more_()).empty()) return std::nullopt;
    word = word << 8 | take_byte(input_);
  }
  return word;
}

size_t Inflation::read(std::span<char> room) {
  const std::span<char> whole = room;
  while (!room.empty() && outcome_ == Codec::Outcome::More) {
    // The checksum follows the data, so a sound stream never runs dry here.
    if (input_.empty() && (input_ = more_()).empty()) outcome_ = Codec::Outcome::Corrupt;
    else outcome_ = codec_->step(input_, room, false);
  }
  sum_ = add_to_adler(sum_, {whole.data(), whole.size() - room.size()});
  return whole.size() - room.size();
}

std::optional<Bytes> Inflation::finish(uint64_t size, View start) {
  // A large size is believed only as the bytes arrive, so that a damaged one is an error and not a trap.
  constexpr uint64_t kTrusted = 16 << 20;
  Bytes data(start);
  while (outcome_ == Codec::Outcome::More && data.size() <= size) {
    const auto wanted = static_cast<size_t>(std::min(size + 1 - data.size(), kTrusted));
    data.remove_suffix(wanted - read({data.extend(wanted), wanted}));
  }
  if (outcome_ != Codec::Outcome::End || data.size() != size || take_bytes(4) != sum_) return std::nullopt;
  return data;
}

std::optional<Bytes> apply_delta(View base, View delta) {
  if (take_delta_size(delta) != base.size()) return std::nullopt;
  const std::optional<uint64_t> size = take_delta_size(delta);
  uint64_t total = 0;
  for (View rest = delta; !rest.empty();) {
    const View piece = take_delta_piece(base, rest);
    if (piece.empty()) return std::nullopt;
    total += piece.size();
  }
  if (size != total) return std::nullopt;
  if (total > current_meter->memory_room()) trap(TrapKind::Memory);
  Bytes result;
  for (char* into = result.extend(static_cast<size_t>(total)); !delta.empty();) {
    const View piece = take_delta_piece(base, delta);
    charge_bytes(piece.size(), price::kCopy);
    into += piece.copy(into, piece.size());
  }
  return result;
}

std::optional<uint64_t> take_offset_number(View& bytes) {
  for (uint64_t number = 0; !bytes.empty() && number < uint64_t{1} << 55; ++number) {
    const unsigned byte = take_byte(bytes);
    number = number << 7 | (byte & 0x7F);
    if (byte < 0x80) return number;
  }
  return std::nullopt;
}

}  // namespace fuelsh::git
