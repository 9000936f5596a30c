// rg --stats: what was searched, found and printed.
#pragma once

#include "runtime/io/writer.h"

namespace fuelsh {

class RgStatistics {
 public:
  explicit RgStatistics(Writer& destination);

  void end_file(int64_t lines, uint64_t bytes);
  // Counts and lists of files do not count as printed.
  void report(bool printed_lines);

  Writer out;  // counts what it passes on
  uint64_t matches = 0;

 private:
  int64_t lines_ = 0;
  uint64_t files_ = 0;
  uint64_t files_with_matches_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace fuelsh
