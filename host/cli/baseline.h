// The file that `fuelsh bench --save` writes and --baseline reads. docs/bench.md has its format.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace fuelsh::cli {

struct Cost {
  uint64_t fuel = 0;
  uint64_t peak_memory = 0;
  std::string output;  // its fingerprint, which an older baseline lacks

  bool operator==(const Cost&) const = default;
};

// By the script's name.
using Baseline = std::map<std::string, Cost>;

// Throws Error if the file is damaged, or its figures are of another fuel version.
Baseline read_baseline(const std::string& path);
// Throws Error if the path holds something that is not a baseline, as it does after `--save a.sh b.sh`.
void require_replaceable(const std::string& path);
// The file is replaced whole or not at all.
void write_baseline(const std::string& path, const Baseline& baseline);

}  // namespace fuelsh::cli
