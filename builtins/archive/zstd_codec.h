#pragma once

#include "builtins/archive/codec.h"

namespace fuelsh {

inline constexpr int kHighestZstdLevel = 19;

std::unique_ptr<Codec> make_zstd_encoder(const EncoderSettings& settings);
std::unique_ptr<Codec> make_zstd_decoder();

}  // namespace fuelsh
