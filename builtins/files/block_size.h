// The unit in which ls, du and df show sizes.
#pragma once

#include "runtime/process/process.h"

namespace fuelsh::files {

struct BlockSize {
  uint64_t bytes = 1024;
  uint64_t human_base = 0;  // 1024 for -h, 1000 for --si
  String suffix;            // shown when the unit was given without a number, as in -BM

  // Rounded up.
  String show(uint64_t size) const;
  // As --block-size takes it.
  static std::optional<BlockSize> parse(std::string_view text);
  // From the utility's own variable, BLOCK_SIZE or BLOCKSIZE; or else 1024, or POSIX's 512.
  static BlockSize of_environment(const Process& process, std::string_view variable);
};

// Handlers for options that have a `std::optional<BlockSize> unit`.
template <uint64_t Bytes, uint64_t HumanBase = 0, class Options>
bool set_unit(Options& options, Process& /*process*/, std::string_view /*argument*/) {
  options.unit = BlockSize{Bytes, HumanBase};
  return true;
}
template <class Options>
bool parse_unit(Options& options, Process& process, std::string_view text) {
  options.unit = BlockSize::parse(text);
  if (!options.unit) process.fail("invalid --block-size argument '{}'", text);
  return options.unit.has_value();
}

}  // namespace fuelsh::files
