// FILE.resume: what the first results of FILE were made from.
#pragma once

#include "host/batch/job.h"
#include "host/cli/arguments.h"

namespace fuelsh::cli {

struct Checkpoint {
  void add_job(const JobText& job);
  void add_result(std::string_view line);

  uint64_t count = 0;
  // Hashes.
  uint64_t jobs = 0;
  uint64_t results = 0;
  uint64_t options = 0;
  uint64_t mounts = 0;
};

// For no results yet.
Checkpoint first_checkpoint(const CommandLine& command);
// A checkpoint only saves time, so none of these fails: one that cannot be written or read is missing.
void save_checkpoint(const std::string& path, const Checkpoint& checkpoint);
std::optional<Checkpoint> load_checkpoint(const std::string& path);
void remove_checkpoint(const std::string& path);

}  // namespace fuelsh::cli
