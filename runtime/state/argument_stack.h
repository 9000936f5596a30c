// BASH_ARGV and BASH_ARGC: the arguments of the script, and of the calls that it is inside.
//
// Keeping them costs every call something, so bash records a function's only under `extdebug`, and the script's own
// when they are first asked for. A file that is sourced with no arguments always counts its own name as one:
//
//     echo 'echo "$BASH_ARGV"' > lib; . ./lib      # prints "./lib"
#pragma once

#include "runtime/state/arrays.h"

namespace fuelsh {

class ArgumentStack {
 public:
  // Records the script's own, the first time.
  void begin(std::span<const Value> arguments);
  void push(std::span<const Value> arguments);
  void pop();

  // Both have the latest first.
  Ref<Array> words() const;
  Ref<Array> counts() const;

 private:
  Cow<Vector<Ref<Array>>> calls_;
  bool begun_ = false;
};

}  // namespace fuelsh
