// An everyday pattern as a short list of steps, each of which takes as much text as it can at once.
#pragma once

#include "runtime/regex/byte_class.h"
#include "runtime/regex/syntax.h"

namespace fuelsh::re {

struct QuickStep {
  enum Action : uint8_t {
    Text,       // take `number` bytes, which are `word` once `fold` is set in them
    One,        // take a member
    Span,       // take from `number` to `most` members, the most first. With `flag`, give none back
    LazySpan,   // take any number of members, the fewest first
    Fork,       // try the next step, then `number`. With `flag`, `number` first
    Jump,       // go to `number`
    Save,       // slot `number` = the position
    Assert,     // test Assertion `number`; `word` has a bit for each pair of sides between which it holds
    Look,       // test that the steps that follow reach their End, or with `flag` that they do not. Go to `number`
    Back,       // go back by `number` characters
    Reference,  // take what group `number` took
    End,        // of the pattern, or with `flag` of a look-around
  };
  // Whether an End can be reached from a step without taking anything, where there is text left.
  enum class Ending : uint8_t { Never, Perhaps, Surely };

  // Whether it is worth trying from this step.
  bool is_open_to(std::string_view text, size_t at) const {
    return at == text.size() || openers.has(static_cast<uint8_t>(text[at]));
  }

  Action action;
  bool flag = false;
  bool leads = false;     // of a span: if the attempt fails, so do all that start within the span
  bool all_wide = false;  // every valid wide character is a member
  Ending ending = Ending::Never;
  uint32_t number = 0;
  uint32_t most = 0;
  uint64_t word = 0;
  uint64_t fold = 0;
  const CharSet* wide = nullptr;  // if any wide character is a member
  ByteClass members;              // of one byte
  ByteClass member_bytes;         // and every byte of a wide one
  ByteClass passed;               // bytes before which a span need not stop to try the next step
  ByteSet openers;
};

struct QuickPlan {
  // Nothing for a pattern that is large, or that has what only the backtracker knows.
  static std::optional<QuickPlan> of(const Syntax& syntax);

  Vector<QuickStep> steps;
  bool forks = false;
  bool ends_text = false;  // it is a plain row of steps, and then the end of the text
  std::optional<BytePattern> as_bytes;
};

}  // namespace fuelsh::re
