// The matcher that needs no preparation, and that can run any program.
//
// It follows one path at a time, and keeps the ways not taken on a stack of its own. In Perl syntax the first path to
// match wins; otherwise all are tried, for the longest.
//
// That may take exponential time, as (a*)*b does. So once a search has proved slow, it *notes* each position at which
// it meets each branch. Meeting one again is then a failure, since all that follows from there has been tried, and the
// search is linear. The exception is a branch through which a trial (a look-around or an atomic group) has succeeded.
// That is noted as *won*, and meeting it again ends the trial at once, so that (?=.*z) does not read the line anew from
// each position.
#pragma once

#include "runtime/base/growable.h"
#include "runtime/regex/program.h"

namespace fuelsh::re {

class Backtracker {
 public:
  explicit Backtracker(const Program& program);

  // With `onward`, the last search found a match in the same text that ends at or before `from`, and its notes hold.
  bool search(std::string_view text, size_t from, std::span<RegexSpan> groups, bool onward = false);
  // Fills in the groups of a match whose bounds are known.
  void dissect(std::string_view text, RegexSpan whole, std::span<RegexSpan> groups);
  // Frees what is large enough to be paid for when it is taken.
  void shrink();
  // Makes short searches work as slow ones do, so that they can be checked.
  void note_from_the_start(bool eager) { eager_ = eager; }

 private:
  struct Place {
    uint32_t pc;
    size_t at;
  };
  // Something to do when the present path fails.
  struct Frame {
    enum Kind : uint32_t {
      Resume,    // go on from instruction `index`
      Restore,   // put `at` back in slot `index`
      GiveBack,  // the run `index` began at `floor`, and has been tried down to `at`
      TakeMore,  // the lazy run `index` began at `floor`, and has been tried up to `at`
      Passed,    // a trial's path went through the branch `index`, after `floor` and up to `at`
      Trial,     // the Enter at `index` was met at `at`
      Verb,      // the Verb at `index` was met at `at`
    } kind;
    uint32_t index;
    size_t at;
    size_t floor = 0;
  };
  enum class Note : uint8_t { New, Failed, Won };

  void begin(std::string_view text, size_t from, size_t limit);
  bool search_from(size_t from, size_t last_start, std::span<RegexSpan> groups);
  bool match_at(size_t start);
  bool follow(Place place);
  bool follow_rare(const Instruction& in, Place& place);
  bool retreat(Place& place);
  bool accept(size_t at);

  size_t take_one(const Instruction& in, size_t at) const;
  size_t end_of_run(const Instruction& run, size_t at);
  bool take_noted_run(Place& place);
  bool give_back(Frame& frame);
  bool take_more(Frame& frame, Place& place);
  size_t take_group(const Instruction& in, size_t at);
  bool end_trial(Place& place, bool recalled);
  void call(const Instruction& in, Place& place);
  void end_call(Place& place);

  void push(const Frame& frame) { stack_.push_back(frame); }
  void set_slot(uint32_t slot, size_t value) { push({Frame::Restore, slot, std::exchange(slots_[slot], value)}); }
  void settle();
  void start_noting();
  bool in_empty_round(uint32_t branch, size_t at) const;
  Note visit(uint32_t branch, size_t at);
  void mark(uint32_t branch, size_t at, Note note);

  const Program& program_;
  const Instruction* const code_;
  const bool utf8_;
  Growable<Frame> stack_;
  Vector<size_t> slots_;  // the program's, then the latest call's record and the end of the records
  Vector<size_t> calls_;  // records: the Call, the record before, and the caller's slots
  Vector<uint64_t> notes_;
  std::string_view text_;
  std::span<RegexSpan> groups_;
  size_t search_start_ = 0;
  size_t base_ = 0;     // no branch is met before this
  size_t limit_ = 0;    // nothing past this is taken
  size_t skip_to_ = 0;  // a verb forbids any start before this
  size_t best_ = kNowhere;
  size_t steps_ = 0;     // not yet paid for
  size_t patience_ = 0;  // steps left until branches are noted
  uint32_t trials_ = 0;  // under way
  bool noting_ = false;
  bool eager_ = false;
  bool gave_up_ = false;  // for want of memory, in favour of lockstep
};

}  // namespace fuelsh::re
