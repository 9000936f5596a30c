// The matcher for everyday patterns. It finds what the backtracker would, in the same order, by a QuickPlan.
//
// It keeps no notes, so some searches would take it quadratic time or worse. It therefore lives on credit, which it
// earns for each byte that it gets past and spends on each step. When that is gone it gives up, and the other engines
// take over.
#pragma once

#include "runtime/regex/program.h"
#include "runtime/regex/quick_plan.h"

namespace fuelsh::re {

class QuickMatcher : public Allocated {
 public:
  enum class Answer : uint8_t { No, Yes, GaveUp };

  // Null if the pattern has no plan.
  static std::unique_ptr<QuickMatcher> for_program(const Program& program);
  QuickMatcher(const Program& program, QuickPlan plan);

  // As Regex::search.
  Answer search(std::string_view text, size_t from, std::span<RegexSpan> groups);

  bool has_credit() const { return credit_ > 0; }
  // Whether it has lately taken less time than a table would to say that there is a match.
  bool beats_table() const { return lead_ > 0; }
  const QuickPlan& plan() const { return plan_; }

 private:
  static constexpr int64_t kMostCredit = 1 << 15;
  static constexpr int64_t kMostLead = 1 << 11;

  // A way that was not taken: the step to go on from, or a span to change, or a slot to put back.
  struct Choice {
    const QuickStep* step;
    size_t at;
    size_t floor;  // of a span; kNowhere for a fork's other way
  };
  // What the attempts of one search share.
  struct Search {
    std::string_view text;
    std::span<RegexSpan> groups;
    size_t work = 0;  // in steps
    size_t most_work = 0;
    size_t skip_to = 0;
    bool gave_up = false;
  };
  struct Taken {
    size_t floor;  // where its least number of members ends; past `end` if it has too few
    size_t end;
  };

  size_t earliest_start(Search& search, size_t from) const;
  // Where the match ends, or kNowhere. It charges nothing, so no other task can use the matcher meanwhile.
  [[gnu::always_inline]] inline size_t follow(Search& search, const QuickStep* step, size_t at, Choice* base);
  bool looks(Search& search, const QuickStep* step, size_t at, Choice* base);
  size_t take_one(const QuickStep& step, std::string_view text, size_t at);
  size_t take_wide(const QuickStep& step, std::string_view text, size_t at);
  Taken take_wide_span(const QuickStep& step, std::string_view text, size_t start, size_t at);
  size_t take_lazily(Search& search, const QuickStep& step, size_t at);
  size_t take_group(Search& search, uint32_t group, size_t at) const;

  const Program& program_;
  const QuickPlan plan_;
  Vector<size_t> slots_;
  Vector<Choice> choices_;
  Vector<uint32_t> recent_wide_;  // by a hash: a character, the step that was asked about it, and the answer
  int64_t credit_ = kMostCredit;
  int64_t lead_ = kMostLead;
};

}  // namespace fuelsh::re
