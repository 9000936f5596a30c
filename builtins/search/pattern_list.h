// What grep's and rg's command lines share: patterns from arguments and files, and counts.
#pragma once

#include "runtime/process/process.h"

namespace fuelsh {

class PatternList {
 public:
  // Whether any were asked for. An empty file gives none, and then nothing matches.
  bool given() const { return given_; }
  std::span<const std::string_view> patterns() const { return patterns_; }

  void add(std::string_view pattern);
  void add_lines(std::string_view text);
  // False after reporting why it cannot be read.
  bool add_file(Process& process, std::string_view path);

 private:
  Vector<std::string_view> patterns_;
  Vector<Bytes> files_;
  bool given_ = false;
};

// Decimal digits. A number too large to hold is as good as the largest.
std::optional<int64_t> parse_line_count(std::string_view text);

}  // namespace fuelsh
