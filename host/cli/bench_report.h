// What `fuelsh bench` finds, and the two ways of showing it.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/cli/baseline.h"

namespace fuelsh::cli {

struct Measurement {
  std::string name;
  int status = 0;
  Cost cost;
  std::vector<int64_t> wall_ns;  // in rising order; empty if the script failed
  bool same_output = true;       // as the first script's
  std::optional<Cost> baseline;
  std::vector<std::string> problems;  // each fails the command
};

std::string bench_table(std::span<const Measurement> measurements);
std::string bench_json(std::span<const Measurement> measurements);
// "+2.50%", with more digits if that would hide a change.
std::string percent_change(uint64_t before, uint64_t after);

}  // namespace fuelsh::cli
