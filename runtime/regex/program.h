// A pattern as instructions, which the backtracker runs and the DFA is built from.
#pragma once

#include "runtime/regex/syntax.h"

namespace fuelsh::re {

enum class Op : uint8_t {
  Byte,           // take `a` or `b`
  Set,            // take a character of set `a`
  Run,            // take any number of set `a`, the most first; `b` numbers the branch
  Split,          // try the next instruction, then `a`; `b` numbers the branch
  Jump,           // go to `a`
  Save,           // slot `a` = the position
  Progress,       // fail if slot `a` is the position: a loop went round without taking anything
  Assert,         // test Assertion `a`
  BackReference,  // take what group `a` took
  Match,
};

struct Instruction {
  Op op;
  bool flag = false;  // of a Run: giving back cannot help. Of a Split: try `a` first.
  uint32_t a = 0;
  uint32_t b = 0;
};

struct Program {
  explicit Program(const Syntax& tree);

  // The first position from `at` on at which a match could start, or kNowhere. The caller charges.
  size_t next_start(std::string_view text, size_t at) const {
    if (anchored) return at == 0 ? 0 : kNowhere;
    if (nullable) return at <= text.size() ? at : kNowhere;
    while (at < text.size() && !first_bytes.has(static_cast<uint8_t>(text[at]))) ++at;
    return at < text.size() ? at : kNowhere;
  }
  size_t after_character(std::string_view text, size_t at) const {
    return at + (at < text.size() ? decode_character(text.substr(at), syntax.options.utf8).length : 1);
  }

  const Syntax& syntax;
  Vector<Instruction> code;
  uint32_t slots = 0;  // two for each group from 0, then one for each loop that could go round empty
  uint32_t branches = 0;
  ByteSet first_bytes;
  bool nullable = false;
  bool anchored = false;  // matches only at the start of the text
  bool loops = false;     // through more than a Run
  bool has_assertions = false;
};

}  // namespace fuelsh::re
