// A deflate encoder (RFC 1951) for long inputs, several times as fast as zlib's. It looks for matches of four bytes or
// more along short chains, and gives the same bytes on every machine.
#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/base/memory.h"

namespace fuelsh {

class QuickDeflate {
 public:
  static constexpr size_t kWindow = 32 << 10;

  // `history` is the end of what the stream holds already. Each search tries at most `depth` earlier places.
  QuickDeflate(std::string_view history, unsigned depth);

  // Takes some of the input, and may add a block to `out`.
  void add(std::string_view& input, String& out);
  // Adds the last block.
  void finish(String& out);

 private:
  struct Match {
    uint32_t length;
    uint32_t distance;
  };
  // Some literal bytes, and the match that follows them.
  struct Run {
    uint32_t literals;
    uint16_t length;
    uint16_t distance;
  };

  uint32_t remember(uint32_t at);
  Match find_match(uint32_t at, uint32_t end, uint32_t shortest, unsigned depth);
  void find_runs(uint32_t end);
  void write_block(bool last, String& out);

  String text_;  // the window, and then the block that is being filled
  uint32_t start_;
  uint32_t end_;
  uint32_t origin_ = 0;      // how many bytes came before text_, modulo 2^32
  uint32_t remembered_ = 0;  // the places before this one are in the chains
  unsigned depth_;
  // Places modulo 2^16. A stale one leads to bytes that are compared like any others, so none is ever cleared.
  Vector<uint16_t> heads_;
  Vector<uint16_t> links_;
  Vector<Run> runs_;
  uint64_t spare_bits_ = 0;
  unsigned spare_count_ = 0;
};

}  // namespace fuelsh
