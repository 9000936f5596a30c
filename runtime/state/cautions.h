// The reasons why an instruction may not take its fast path.
//
// A fast path assumes a plain shell: `x=1` is a store, and `[` is the builtin. Each caution names one way in which that
// is untrue now. Shell::update_cautions works them all out again from their sources, so one lasts no longer than its
// cause:
//
//     test() { :; }      # kOverriddenBuiltin: `test -n x` must now be a call
//     unset -f test      # and now it need not be
#pragma once

#include <cstdint>

namespace fuelsh {

class Cautions {
 public:
  enum Kind : uint8_t {
    kXTrace = 1 << 0,             // every command is shown before it runs
    kDebugTrap = 1 << 1,          // the trap runs before every command
    kNoExec = 1 << 2,             // no command runs
    kAllExport = 1 << 3,          // an assignment also exports
    kNoCaseMatch = 1 << 4,        // equal text is not all that a plain pattern matches
    kOverriddenBuiltin = 1 << 5,  // one of kInlinedBuiltins is a function, or is disabled
    kHooked = 1 << 6,             // the host hears of every command, inlined or not
  };

  bool any() const { return kinds_ != 0; }
  // Whether any of these holds.
  bool has(unsigned kinds) const { return (kinds_ & kinds) != 0; }
  void set(Kind kind, bool holds) { kinds_ = static_cast<uint8_t>(holds ? kinds_ | kind : kinds_ & ~kind); }

 private:
  uint8_t kinds_ = 0;
};

}  // namespace fuelsh
