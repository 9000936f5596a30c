// Output that has passed its limit, of which the start and the end are kept.
//
// The two streams share the limit. Each may have half, and also what the other does not need, so an error message
// survives in the middle of any amount of stdout. A line in place of the gap says how long it is, and counts too.
#pragma once

#include <fuelsh/outcome.hpp>
#include <string_view>

namespace fuelsh {

class OutputClipper {
 public:
  // With what has been written so far.
  static std::unique_ptr<OutputClipper> for_both_ends(uint64_t limit, std::string out, std::string err);
  // For output whose start has been passed on already.
  static std::unique_ptr<OutputClipper> for_end(uint64_t limit);
  // The greatest size up to `size` at which `text` can be cut between characters.
  static size_t whole_characters(std::string_view text, size_t size);

  void add(int fd, std::string_view text);
  // Sets `out`, `err` and `dropped`.
  void finish(Outcome& outcome);

 private:
  // The first `most_start_` bytes, and then at least the last `most_end_`.
  struct Kept {
    std::string text;
    uint64_t written = 0;
  };

  uint64_t cut(Kept& stream, uint64_t room) const;

  Kept streams_[2];
  size_t most_start_ = 0;
  size_t most_end_ = 0;
};

}  // namespace fuelsh
