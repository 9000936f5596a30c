// What `set -x` writes: a line for each command, after its words are expanded and before it runs.
//
// A line starts with PS4, whose first character is repeated for each level of `$( )`, `eval`, `source` or trap, and
// goes to BASH_XTRACEFD or to stderr. Callers check that the option is on, since they must build the text first.
//
//     set -x; eval 'x=$(echo a b)'     # + eval 'x=$(echo a b)', then +++ echo a b, then ++ x='a b'
#pragma once

#include <span>

#include "runtime/base/override.h"
#include "runtime/base/value.h"

namespace fuelsh {

class Vm;

class Tracer {
 public:
  explicit Tracer(Vm& vm) : vm_(vm) {}
  Tracer(Vm& vm, const Tracer& parent) : vm_(vm), depth_(parent.depth_) {}

  void line(std::string_view text);
  // Quoted, where they need it.
  void words(std::span<const Value> command);
  void assignment(std::string_view target, bool append, const Value& value);

  // One level deeper: for the rest of a subshell's life, or for as long as the result lives.
  void deepen() { ++depth_; }
  [[nodiscard]] Override<int> deeper(int levels = 1) { return {depth_, depth_ + levels}; }

 private:
  Value prompt();
  void add_dash_word(std::string_view text);
  void end_dash_line();

  Vm& vm_;
  int depth_ = 0;
  Value dash_line_;  // dash shows a command's assignments on its own line, and quotes nothing
};

}  // namespace fuelsh
