// What a batch's results add up to, in constant memory.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace fuelsh::cli {

// What the tally wants of one result line.
struct ResultFacts {
  explicit ResultFacts(std::string_view result);

  bool valid = true;
  bool aborted = false;
  std::string status;
  std::string trap;
  std::string verdict;
  uint64_t fuel = 0;
  std::vector<std::string> gaps;  // each once
};

class Tally {
 public:
  void add(const ResultFacts& facts);
  uint64_t jobs() const { return jobs_; }
  uint64_t traps() const { return traps_; }
  // Lines for a terminal.
  std::string summary() const;

 private:
  using Counts = std::map<std::string, uint64_t>;

  uint64_t fuel_percentile(uint64_t percent) const;

  uint64_t jobs_ = 0;
  uint64_t errors_ = 0;
  uint64_t aborted_ = 0;  // of those
  uint64_t traps_ = 0;
  Counts statuses_;
  Counts trap_kinds_;
  Counts verdicts_;
  Counts gaps_;
  std::map<uint64_t, uint64_t> fuels_;  // to three figures
};

}  // namespace fuelsh::cli
