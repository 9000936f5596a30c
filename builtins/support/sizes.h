// Sizes as people write them: 10K, 3MB, 1.5G.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/base/memory.h"

namespace fuelsh {

// Digits, a suffix, or both: b is 512; K, KiB, M, MiB... are powers of 1024; KB, MB... of 1000. Nothing on overflow.
std::optional<uint64_t> parse_size(std::string_view text);

// Decimal digits, after optional white space and a plus. Nothing on overflow.
std::optional<uint64_t> parse_unsigned(std::string_view text);
// The same, but 0x10 and 020 are sixteen.
std::optional<uint64_t> parse_c_unsigned(std::string_view text);

// As `ls -h` prints: rounded up, with one decimal below 10. A base of 1000 gives --si's form.
String human_size(uint64_t bytes, unsigned base = 1024);

}  // namespace fuelsh
