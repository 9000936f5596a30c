#include "builtins/archive/codec.h"

#include <bzlib.h>
#include <lzma.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "builtins/archive/quick_deflate.h"
#include "builtins/archive/zstd_codec.h"
#include "builtins/bytes/fast_blocks.h"

namespace fuelsh {
namespace {

constexpr size_t kSizeField = 16;  // not the platform's alignment, since fuel depends on it

constexpr size_t kShortPattern = 128;  // so short that even a shallow search finds its last occurrence

constexpr std::string_view kGzipMagic = "\x1F\x8B";
constexpr std::string_view kBzip2Magic = "BZh";
constexpr std::string_view kXzMagic("\3757zXZ\0", kLongestMagic);
constexpr std::string_view kZstdMagic = "\x28\xB5\x2F\xFD";
constexpr std::string_view kSkippedFrameMagic = "\x2A\x4D\x18";  // after a byte from 0x50 to 0x5F

// How many of the bytes go on repeating a pattern that has just been seen twice.
size_t count_repeated(std::string_view bytes, size_t longest_pattern) {
  constexpr size_t kProbe = 32;
  constexpr size_t kStride = 256;  // between probes, so that other data is passed over quickly
  size_t repeated = 0;
  while (longest_pattern > 0 && bytes.size() >= kStride) {
    const size_t pattern = bytes.substr(0, longest_pattern + kProbe).find(bytes.substr(0, kProbe), 1);
    size_t run = 0;
    if (pattern != std::string_view::npos) {
      run = pattern;
      while (run + kProbe <= bytes.size() && bytes.substr(run, kProbe) == bytes.substr(run - pattern, kProbe))
        run += kProbe;
      repeated += run - std::min(run, 2 * pattern + kProbe);
    }
    bytes.remove_prefix(std::max(run, kStride));
  }
  return repeated;
}

uint32_t crc32_with(uint32_t crc, std::string_view bytes) {
  const auto by_zlib = [](uint32_t start, std::string_view more) {
    return static_cast<uint32_t>(crc32_z(start, reinterpret_cast<const Bytef*>(more.data()), more.size()));
  };
  char folded[16];
  const size_t taken = fold_crc_blocks(CrcOrder::LowBitFirst, ~crc, bytes, folded);
  if (taken > 0) crc = by_zlib(UINT32_MAX, {folded, sizeof folded});
  return taken < bytes.size() ? by_zlib(crc, bytes.substr(taken)) : crc;
}

// The last eight bytes of a gzip member.
uint64_t gzip_trailer(uint32_t sum, uint32_t size) { return uint64_t{size} << 32 | sum; }

constexpr Rate per_byte(int fuel) { return {fuel << Rate::kShift}; }

// The three libraries name the fields of their streams alike.
template <class State, class Call>
auto call_with(State& state, std::string_view& input, std::span<char>& room, Call call) {
  state.next_in = reinterpret_cast<decltype(state.next_in)>(const_cast<char*>(input.data()));
  state.avail_in = static_cast<unsigned>(input.size());
  state.next_out = reinterpret_cast<decltype(state.next_out)>(room.data());
  state.avail_out = static_cast<unsigned>(room.size());
  const auto result = call();
  input.remove_prefix(input.size() - state.avail_in);
  room = room.last(state.avail_out);
  return result;
}

int window_bits(Compression kind) { return kind == Compression::Gzip ? MAX_WBITS + 16 : -MAX_WBITS; }

class ZlibCodec : public Codec {
 protected:
  using Codec::Codec;
  z_stream state_{.zalloc = take_memory<uInt>, .zfree = free_memory, .opaque = static_cast<Codec*>(this)};
  gz_header header_{};
  String name_;
};

// zlib takes the start, so that a short input gets the bytes that gzip would give it. QuickDeflate takes the rest.
class Deflater final : public ZlibCodec {
 public:
  Deflater(Compression kind, int level, const Original& original)
      : ZlibCodec({per_byte(kFuelByLevel[level]), per_byte(1), kShortPattern}, {price::kCopy}),
        kind_(kind),
        depth_(kDepthByLevel[level]) {
    constexpr int kUnix = 3;
    name_ = original.name;
    header_ = {.time = original.modified,
               .os = kUnix,
               .name = name_.empty() ? nullptr : reinterpret_cast<Bytef*>(name_.data())};
    deflateInit2(&state_, level, Z_DEFLATED, window_bits(kind), 8, Z_DEFAULT_STRATEGY);
    check_memory();
    // Level 9's own chains of 4096 can take 3 microseconds a byte, which every file would have to pay for (L-ARC-002).
    if (level > 7) deflateTune(&state_, 32, 258, 258, 512);
    if (kind == Compression::Gzip) deflateSetHeader(&state_, &header_);
  }
  ~Deflater() override { deflateEnd(&state_); }

 private:
  // Each level follows longer chains of earlier matches.
  static constexpr int kFuelByLevel[] = {1, 6, 6, 8, 8, 10, 16, 24, 40, 40};
  static constexpr unsigned kDepthByLevel[] = {0, 1, 2, 2, 4, 6, 10, 0, 0, 0};  // 0 where zlib takes it all
  static constexpr size_t kShortInput = 64 << 10;

  Outcome call(std::string_view& input, std::span<char>& room, bool last) override {
    if (quick_) return call_quick(input, room, last);
    if (depth_ != 0 && state_.total_in == kShortInput && !input.empty()) return hand_over(room);
    std::string_view part = input.substr(0, depth_ != 0 ? kShortInput - state_.total_in : input.size());
    const size_t offered = part.size();
    const int result = call_with(state_, part, room, [&] { return deflate(&state_, last ? Z_FINISH : Z_NO_FLUSH); });
    input.remove_prefix(offered - part.size());
    return result == Z_STREAM_END ? Outcome::End : Outcome::More;
  }

  Outcome hand_over(std::span<char>& room) {
    // One call, with room for all that zlib may hold, ends its last block on a byte's edge.
    ready_.resize(2 * kShortInput);
    std::span<char> spare(ready_);
    std::string_view nothing;
    call_with(state_, nothing, spare, [&] { return deflate(&state_, Z_SYNC_FLUSH); });
    ready_.resize(ready_.size() - spare.size());
    String history(QuickDeflate::kWindow, '\0');
    uInt size = 0;
    deflateGetDictionary(&state_, reinterpret_cast<Bytef*>(history.data()), &size);
    quick_.emplace(std::string_view(history.data(), size), depth_);
    sum_ = static_cast<uint32_t>(state_.adler);
    return call_quick(nothing, room, false);
  }

  Outcome call_quick(std::string_view& input, std::span<char>& room, bool last) {
    if (given_ == ready_.size() && !finished_) {
      ready_.clear();
      given_ = 0;
      const std::string_view offered = input;
      quick_->add(input, ready_);
      const size_t taken = offered.size() - input.size();
      sum_ = crc32_with(sum_, offered.substr(0, taken));
      size_ += static_cast<uint32_t>(taken);
      if (last) finish();
    }
    const size_t count = ready_.copy(room.data(), room.size(), given_);
    room = room.subspan(count);
    given_ += count;
    return finished_ && given_ == ready_.size() ? Outcome::End : Outcome::More;
  }

  void finish() {
    quick_->finish(ready_);
    finished_ = true;
    if (kind_ != Compression::Gzip) return;
    for (int shift = 0; shift < 64; shift += 8) ready_ += static_cast<char>(gzip_trailer(sum_, size_) >> shift);
  }

  Compression kind_;
  unsigned depth_;
  std::optional<QuickDeflate> quick_;
  String ready_;
  size_t given_ = 0;  // of ready_
  uint32_t sum_ = 0;
  uint32_t size_ = kShortInput;
  bool finished_ = false;
};

class Inflater final : public ZlibCodec {
 public:
  explicit Inflater(Compression kind)
      : ZlibCodec({per_byte(8)}, {price::kByteLoop}), is_gzip_(kind == Compression::Gzip) {
    name_.resize(256);
    header_ = {.name = reinterpret_cast<Bytef*>(name_.data()), .name_max = static_cast<uInt>(name_.size())};
    inflateInit2(&state_, window_bits(kind));
    check_memory();
    if (is_gzip_) inflateGetHeader(&state_, &header_);
  }
  ~Inflater() override { inflateEnd(&state_); }
  Original original() const override {
    return {name_.substr(0, name_.find('\0')), static_cast<uint32_t>(header_.time)};
  }

 private:
  Outcome call(std::string_view& input, std::span<char>& room, bool /*last*/) override {
    const std::string_view offered = input;
    const char* const output = room.data();
    const int result = call_with(state_, input, room, [&] { return inflate(&state_, Z_NO_FLUSH); });
    if (is_gzip_) {
      follow(offered.substr(0, offered.size() - input.size()), {output, room.data()});
      if (result == Z_STREAM_END && last_taken_ != gzip_trailer(sum_, static_cast<uint32_t>(state_.total_out)))
        return Outcome::WrongSum;
    }
    if (result == Z_OK || result == Z_BUF_ERROR) return Outcome::More;
    if (result == Z_STREAM_END) return Outcome::End;
    return state_.msg != nullptr && std::string_view(state_.msg).ends_with(" check") ? Outcome::WrongSum
                                                                                     : Outcome::Corrupt;
  }

  // zlib's CRC would take a fifth of the time, so past the header we check the member ourselves.
  void follow(std::string_view taken, std::string_view given) {
    if (header_.done == 1) inflateValidate(&state_, 0);
    sum_ = crc32_with(sum_, given);
    for (const char byte : taken.substr(taken.size() - std::min(taken.size(), sizeof last_taken_)))
      last_taken_ = last_taken_ >> 8 | uint64_t{static_cast<uint8_t>(byte)} << 56;
  }

  bool is_gzip_;
  uint32_t sum_ = 0;
  uint64_t last_taken_ = 0;
};

class Bzip2Codec final : public Codec {
 public:
  // Only a run of one byte is cheap: longer patterns are the worst case of its sorting.
  explicit Bzip2Codec(int level) : Codec({per_byte(40), per_byte(2), 1}, {price::kCopy}), encodes_(true) {
    BZ2_bzCompressInit(&state_, level, 0, 0);
    check_memory();
  }
  Bzip2Codec() : Codec({per_byte(16)}, {per_byte(5), per_byte(1), 1}), encodes_(false) {
    charge(150'000);  // a few bytes can stand for a whole block, which is unpacked before any of it comes out
    BZ2_bzDecompressInit(&state_, 0, 0);
    check_memory();
  }
  ~Bzip2Codec() override { (encodes_ ? BZ2_bzCompressEnd : BZ2_bzDecompressEnd)(&state_); }

 private:
  Outcome call(std::string_view& input, std::span<char>& room, bool last) override {
    const int result = call_with(state_, input, room, [&] {
      return encodes_ ? BZ2_bzCompress(&state_, last ? BZ_FINISH : BZ_RUN) : BZ2_bzDecompress(&state_);
    });
    return result == BZ_STREAM_END ? Outcome::End : result < 0 ? Outcome::Corrupt : Outcome::More;
  }

  bz_stream state_{.bzalloc = take_memory<int>, .bzfree = free_memory, .opaque = static_cast<Codec*>(this)};
  bool encodes_;
};

class XzCodec final : public Codec {
 public:
  XzCodec(int level, uint64_t size)
      : Codec({per_byte(level < 4 ? 32 : 128), per_byte(5), kShortPattern}, {price::kCopy}) {
    // The usual dictionary of 8 MiB would take 94 MiB to search (L-ARC-002).
    constexpr uint64_t kLargestDictionary = 1 << 20;
    lzma_options_lzma options;
    lzma_lzma_preset(&options, static_cast<uint32_t>(level));
    options.dict_size = std::min(
        options.dict_size, static_cast<uint32_t>(std::clamp<uint64_t>(size, LZMA_DICT_SIZE_MIN, kLargestDictionary)));
    const lzma_filter filters[] = {{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, nullptr}};
    if (lzma_stream_encoder(&state_, filters, LZMA_CHECK_CRC64) != LZMA_OK) check_memory();
  }
  XzCodec() : Codec({per_byte(16)}, {per_byte(1)}) {
    if (lzma_stream_decoder(&state_, UINT64_MAX, 0) != LZMA_OK) check_memory();
  }
  ~XzCodec() override { lzma_end(&state_); }

 private:
  Outcome call(std::string_view& input, std::span<char>& room, bool last) override {
    const lzma_ret result =
        call_with(state_, input, room, [&] { return lzma_code(&state_, last ? LZMA_FINISH : LZMA_RUN); });
    if (result == LZMA_OK || result == LZMA_BUF_ERROR) return Outcome::More;
    return result == LZMA_STREAM_END ? Outcome::End : Outcome::Corrupt;
  }

  lzma_allocator allocator_{take_memory<size_t>, free_memory, static_cast<Codec*>(this)};
  lzma_stream state_{.allocator = &allocator_};
};

}  // namespace

int64_t Codec::Tariff::fuel_for(std::string_view bytes) const {
  const size_t cheap = count_repeated(bytes, longest_pattern);
  return current_meter->fuel_for(cheap, repeated) + current_meter->fuel_for(bytes.size() - cheap, usual);
}

Codec::Outcome Codec::step(std::string_view& input, std::span<char>& room, bool last) {
  // Small steps, so that a run can pause and never overdraws by much.
  constexpr size_t kLargestStep = 8 << 10;
  std::string_view part = input.substr(0, kLargestStep);
  const size_t offered = part.size();
  const char* const output = room.data();
  const Outcome outcome = call(part, room, last);
  check_memory();
  const std::string_view taken = input.substr(0, offered - part.size());
  input.remove_prefix(taken.size());
  charge(input_.fuel_for(taken) + output_.fuel_for({output, room.data()}));
  return outcome;
}

void* Codec::take_bytes(size_t size) {
  size += kSizeField;
  if (size > current_meter->memory_room()) {
    starved_ = true;
    return nullptr;
  }
  // By whole pages, since a library's structures differ by a few bytes from one build of it to another.
  const size_t pages = size / 4096 * 4096;
  owe(price::kAllocation);
  owe_bytes(pages, price::kCopy);
  if (pages >= kLargeBlock) owe_bytes(pages, price::kFreshMemory);
  char* block = static_cast<char*>(allocate(size));
  std::memcpy(block, &size, sizeof size);
  return block + kSizeField;
}

void Codec::free_memory(void* /*self*/, void* block) {
  if (block == nullptr) return;
  char* start = static_cast<char*>(block) - kSizeField;
  size_t size = 0;
  std::memcpy(&size, start, sizeof size);
  deallocate(start, size);
}

void Codec::check_memory() const {
  if (starved_) trap(TrapKind::Memory);
}

std::unique_ptr<Codec> make_encoder(Compression kind, const EncoderSettings& settings) {
  if (kind == Compression::Zstd) return make_zstd_encoder(settings);
  const int level = settings.level >= 0 ? settings.level : kind == Compression::Bzip2 ? 9 : 6;
  if (kind == Compression::Bzip2) return std::make_unique<Bzip2Codec>(level);
  if (kind == Compression::Xz) return std::make_unique<XzCodec>(level, settings.size);
  return std::make_unique<Deflater>(kind, level, settings.original);
}

std::unique_ptr<Codec> make_decoder(Compression kind) {
  if (kind == Compression::Bzip2) return std::make_unique<Bzip2Codec>();
  if (kind == Compression::Xz) return std::make_unique<XzCodec>();
  if (kind == Compression::Zstd) return make_zstd_decoder();
  return std::make_unique<Inflater>(kind);
}

Compression compression_of(std::string_view first_bytes) {
  if (first_bytes.starts_with(kGzipMagic)) return Compression::Gzip;
  if (first_bytes.size() > 3 && first_bytes.starts_with(kBzip2Magic) && first_bytes[3] >= '1' && first_bytes[3] <= '9')
    return Compression::Bzip2;
  if (first_bytes.starts_with(kZstdMagic) ||
      (first_bytes.size() > 3 && (first_bytes[0] & 0xF0) == 0x50 && first_bytes.substr(1, 3) == kSkippedFrameMagic))
    return Compression::Zstd;
  return first_bytes.starts_with(kXzMagic) ? Compression::Xz : Compression::None;
}

bool is_cut_magic(Compression kind, std::string_view last_bytes) {
  if (kind == Compression::Gzip) return last_bytes.size() < kGzipMagic.size();  // gzip reads both before it looks
  return (kind == Compression::Bzip2  ? kBzip2Magic
          : kind == Compression::Zstd ? kZstdMagic
                                      : kXzMagic)
      .starts_with(last_bytes);
}

uint32_t add_to_crc32(uint32_t crc, std::string_view bytes) {
  charge_bytes(bytes.size(), price::kByteLoop);
  return crc32_with(crc, bytes);
}

}  // namespace fuelsh
