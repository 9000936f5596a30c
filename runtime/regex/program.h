// A pattern as instructions, which the backtracker runs and the DFA is built from.
#pragma once

#include "runtime/regex/literal.h"
#include "runtime/regex/start_filter.h"
#include "runtime/regex/syntax.h"

namespace fuelsh::re {

// A *branch* is an instruction with more than one way on. `b` numbers them.
enum class Op : uint8_t {
  Byte,           // take `a` or `b`
  Set,            // take a character of set `a`
  Run,            // a branch: take any number of set `a`, the most first. With `flag`, give none back
  LazyRun,        // a branch: the same, the fewest first
  Split,          // a branch: try the next instruction, then `a`. With `flag`, `a` first
  Jump,           // go to `a`
  Save,           // slot `a` = the position. With `flag`, only the caller reads the slot
  Progress,       // if slot `a` is the position, a loop went round without taking anything: go to `b`, or fail
  Assert,         // test Assertion `a`
  Fail,           //
  Match,          //
  BackReference,  // take what group `a` took. With `flag`, in either case
  Close,          // group `a` = from slot `b` to the position
  Grapheme,       // take one
  SearchStart,    // fail unless the search began here
  Verb,           // coming back to this ends the attempt, as Verb `a` says
  Call,           // run the copy of group `b` at `a`
  Return,         //
  Enter,          // start a *trial*, which ends at `b`. If it fails, go to `a` or fail. With `flag`, a look-around
  Leave,          // the trial has succeeded, in the only way that will be tried. `a` is a Recall
  Back,           // go back by `a` characters
  IfSet,          // go to `a` unless group `b` has taken part
  IfInCall,       // go to `a` unless the latest call is of group `b`
};

// Whether it is enough to know that a trial has succeeded from some place before.
enum class Recall : uint8_t { Always, UnlessGroupsAreWanted, Never };

inline constexpr uint32_t kNoTarget = UINT32_MAX;

struct Instruction {
  Op op;
  bool flag = false;
  uint16_t hints = 0;  // of a run: an index into Program::hints
  uint32_t a = 0;
  uint32_t b = 0;
};

// What lets a run pass over text quickly.
struct RunHints {
  std::optional<ByteSet> followers;             // the rest of the pattern must start with one of these, or at the end
  std::optional<std::array<uint8_t, 2>> stops;  // the only ASCII bytes that end it, or that a lazy one must stop at
};

struct Program {
  Program(const Syntax& tree, const RequiredTexts& texts);

  // The first position from `at` on at which a match could start, or kNowhere.
  size_t next_start(std::string_view text, size_t at) const;
  size_t after_character(std::string_view text, size_t at) const {
    return at + (at < text.size() ? decode_character(text.substr(at), syntax.options.utf8).length : 1);
  }

  const Syntax& syntax;
  Vector<Instruction> code;
  Vector<RunHints> hints;  // the first is empty
  uint32_t slots = 0;      // two for each group from 0, then those of loops and calls
  uint32_t branches = 0;
  // By branch, as far as the last in a loop that could go round empty: the slot where the innermost began, or 0.
  Vector<uint32_t> round_starts;
  ByteSet first_bytes;
  mutable std::unique_ptr<StartFilter> filter;  // made when there has been text enough to repay it
  Literal lead;  // text that every match has at the same distance from its start; may be empty
  ptrdiff_t lead_offset = 0;
  const Instruction* leading_run = nullptr;  // if a match fails, so do all that start within this run
  bool nullable = false;
  bool anchored = false;       // matches only at the start of the text
  bool line_anchored = false;  // or of a line
  bool loops = false;          // through more than a run
  bool has_assertions = false;
  bool has_verbs = false;
  bool regular = true;     // all its paths can be followed side by side
  bool exact = true;       // the DFA finds its matches and no more. Otherwise it can only rule text out
  bool memoryless = true;  // whether a branch leads to a match depends on its position alone
};

}  // namespace fuelsh::re
