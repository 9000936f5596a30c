// The unit in which ls, du and df show sizes.
#pragma once

#include "runtime/process/process.h"

namespace fuelsh::files {

struct BlockSize {
  uint64_t bytes = 1024;
  uint64_t human_base = 0;  // 1024 for -h, 1000 for --si
  std::string_view suffix;  // shown when the unit was given without a number, as in -BM

  // Rounded up.
  String show(uint64_t size) const;
  // Takes the argument of --block-size. False after reporting why not.
  bool parse(Process& process, std::string_view text);
};

// Handlers for options that have a `BlockSize unit`.
template <uint64_t Bytes, uint64_t HumanBase = 0, class Options>
bool set_unit(Options& options, Process& /*process*/, std::string_view /*argument*/) {
  options.unit = BlockSize{Bytes, HumanBase};
  return true;
}
template <class Options>
bool parse_unit(Options& options, Process& process, std::string_view text) {
  BlockSize unit;
  const bool valid = unit.parse(process, text);
  options.unit = unit;
  return valid;
}

}  // namespace fuelsh::files
