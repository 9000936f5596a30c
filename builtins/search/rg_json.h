// rg --json: a line of JSON for each file's beginning and end, for each line shown, and for the totals.
#pragma once

#include "builtins/search/rg_options.h"

namespace fuelsh {

class RgJsonWriter {
 public:
  RgJsonWriter(Writer& out, const RgOptions& options) : out_(out), options_(options) {}

  // `text` is the line with its delimiter, if it has one.
  void line(std::string_view path, const FoundLine& line, std::string_view text, std::span<const RegexSpan> matches);
  // Only a file that showed a line is reported, or counts in the totals.
  void end_file(uint64_t bytes_searched, size_t nul_offset);
  void summary();

 private:
  struct Tally {
    uint64_t files = 0;
    uint64_t bytes_searched = 0;
    uint64_t bytes_printed = 0;
    uint64_t lines = 0;
    uint64_t matches = 0;
  };

  void write(std::string_view message);

  Writer& out_;
  const RgOptions& options_;
  String path_;  // as JSON; empty between files
  Tally file_;
  Tally total_;
};

}  // namespace fuelsh
