// FILE.resume: what the first results of FILE were made from. docs/batch.md gives its formats.
#pragma once

#include "host/batch/job.h"
#include "host/cli/arguments.h"

namespace fuelsh::cli {

struct Checkpoint {
  // In place of a release, for results that another one made some of.
  static constexpr uint64_t kOtherReleases = 0;

  void add_job(const JobText& job);
  void add_result(std::string_view line);
  bool has_options_of(const CommandLine& command) const;
  // The first format has no check of its own, so a hash that differs may only be damaged.
  bool is_surely_intact() const { return format > 1; }

  int format = 2;
  uint64_t count = 0;
  // Hashes.
  uint64_t jobs = 0;
  uint64_t results = 0;
  uint64_t options = 0;
  uint64_t mounts = 0;
  uint64_t release = kOtherReleases;  // with its fuel version
};

// For no results yet.
Checkpoint first_checkpoint(const CommandLine& command);
// A checkpoint only saves time, so none of these fails: one that cannot be written or read, or is damaged, is missing.
void save_checkpoint(const std::string& path, const Checkpoint& checkpoint);
std::optional<Checkpoint> load_checkpoint(const std::string& path);
void remove_checkpoint(const std::string& path);

}  // namespace fuelsh::cli
