#include "builtins/archive/zstd_codec.h"

#define ZSTD_STATIC_LINKING_ONLY  // for its allocator's hooks
#include <zstd.h>

namespace fuelsh {
namespace {

template <class Call>
size_t call_zstd(std::string_view& input, std::span<char>& room, const Call& call) {
  ZSTD_inBuffer in{input.data(), input.size(), 0};
  ZSTD_outBuffer out{room.data(), room.size(), 0};
  const size_t result = call(&out, &in);
  input.remove_prefix(in.pos);
  room = room.subspan(out.pos);
  return result;
}

class ZstdEncoder final : public Codec {
 public:
  ZstdEncoder(int level, const EncoderSettings& settings)
      : Codec({{kFuelByLevel[level] << Rate::kShift}}, {price::kCopy}),
        context_(ZSTD_createCCtx_advanced({take_block, free_memory, static_cast<Codec*>(this)}), ZSTD_freeCCtx) {
    check_memory();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, settings.checksum ? 1 : 0);
    if (settings.size != UINT64_MAX) ZSTD_CCtx_setPledgedSrcSize(context_.get(), settings.size);
  }

 private:
  static constexpr int kFuelByLevel[kHighestZstdLevel + 1] = {0,  3,  3,  4,  4,   8,   8,   12,  12,  16,
                                                              24, 40, 48, 96, 128, 192, 256, 256, 384, 512};

  // It fails if the input is not of the size that was promised.
  Outcome call(std::string_view& input, std::span<char>& room, bool last) override {
    const size_t left = call_zstd(input, room, [&](ZSTD_outBuffer* out, ZSTD_inBuffer* in) {
      return ZSTD_compressStream2(context_.get(), out, in, last ? ZSTD_e_end : ZSTD_e_continue);
    });
    return ZSTD_isError(left) != 0 ? Outcome::Corrupt : last && left == 0 ? Outcome::End : Outcome::More;
  }

  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context_;
};

class ZstdDecoder final : public Codec {
 public:
  // A few bytes can describe tables that take microseconds to build.
  ZstdDecoder()
      : Codec({{8 << Rate::kShift}}, {price::kByteLoop}),
        context_(ZSTD_createDCtx_advanced({take_block, free_memory, static_cast<Codec*>(this)}), ZSTD_freeDCtx) {
    check_memory();
  }

 private:
  Outcome call(std::string_view& input, std::span<char>& room, bool /*last*/) override {
    const size_t left = call_zstd(input, room, [&](ZSTD_outBuffer* out, ZSTD_inBuffer* in) {
      return ZSTD_decompressStream(context_.get(), out, in);
    });
    return ZSTD_isError(left) != 0 ? Outcome::Corrupt : left == 0 ? Outcome::End : Outcome::More;
  }

  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_;
};

}  // namespace

std::unique_ptr<Codec> make_zstd_encoder(const EncoderSettings& settings) {
  return std::make_unique<ZstdEncoder>(settings.level > 0 ? settings.level : ZSTD_CLEVEL_DEFAULT, settings);
}

std::unique_ptr<Codec> make_zstd_decoder() { return std::make_unique<ZstdDecoder>(); }

}  // namespace fuelsh
