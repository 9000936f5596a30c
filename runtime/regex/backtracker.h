// The matcher that needs no preparation: for short subjects, groups and back-references.
#pragma once

#include "runtime/regex/program.h"

namespace fuelsh::re {

// Finds the longest match by trying every path, or in Perl syntax the first. Once that proves slow it notes the
// branches it has been at, which makes it linear, except with back-references.
class Backtracker {
 public:
  explicit Backtracker(const Program& program);

  bool search(std::string_view text, size_t from, std::span<RegexSpan> groups);
  // Fills in the groups of a match whose bounds are known.
  void dissect(std::string_view text, RegexSpan whole, std::span<RegexSpan> groups);

 private:
  // Something to try when the present path fails.
  struct Frame {
    enum Kind : uint32_t { Resume, Restore, GiveBack } kind;
    uint32_t index;  // an instruction, or a slot
    size_t at;
    size_t floor;  // where a run began
  };

  void begin(std::string_view text, size_t from, size_t limit, std::span<RegexSpan> groups);
  bool match_at(size_t start);
  bool follow(uint32_t pc, size_t at);
  size_t take_run(const Instruction& run, size_t at);
  size_t take_group(uint32_t group, size_t at);
  bool passes(Assertion assertion, size_t at) const;
  bool accept(size_t at);
  bool seen_before(uint32_t branch, size_t at);
  void push(const Frame& frame) {
    if (depth_ == stack_.size()) [[unlikely]]
      stack_.resize(depth_ * 2 + 16);
    stack_[depth_++] = frame;
  }
  void settle();

  const Program& program_;
  const bool utf8_;
  Vector<Frame> stack_;
  size_t depth_ = 0;
  Vector<size_t> slots_;
  Vector<uint64_t> seen_;
  std::string_view text_;
  std::span<RegexSpan> groups_;
  size_t from_ = 0;
  size_t limit_ = 0;  // nothing past this is taken
  size_t best_ = kNowhere;
  size_t steps_ = 0;     // not yet paid for
  size_t patience_ = 0;  // steps left until branches are noted
  bool noting_ = false;
};

}  // namespace fuelsh::re
