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
  enum Kind : uint16_t {
    kXTrace = 1 << 0,             // every command is shown before it runs
    kDebugTrap = 1 << 1,          // the trap runs before every command
    kNoExec = 1 << 2,             // no command runs
    kAllExport = 1 << 3,          // an assignment also exports
    kNoCaseMatch = 1 << 4,        // equal text is not all that a plain pattern matches
    kOverriddenBuiltin = 1 << 5,  // one of kInlinedBuiltins is a function, or is disabled
    kHooked = 1 << 6,             // the host hears of every command, inlined or not
    kUnoptimised = 1 << 7,        // a test has turned every shortcut off
    kSignalled = 1 << 8,          // a signal's handler is due
  };
  // What rules out each kind of shortcut.
  static constexpr unsigned kOnEveryCommand = kXTrace | kDebugTrap | kNoExec | kSignalled;
  static constexpr unsigned kOnStores = kXTrace | kAllExport | kUnoptimised;
  static constexpr unsigned kOnCalls = kXTrace | kOverriddenBuiltin | kHooked | kUnoptimised;

  // The dispatch loop has a table of instructions for each sum of these, and one for kAll.
  enum Lost : uint8_t { kNothing = 0, kStores = 1, kCalls = 2, kCases = 4, kAll = 8 };
  uint8_t lost() const { return lost_; }

  // Whether any of these holds.
  bool has(unsigned kinds) const { return (kinds_ & kinds) != 0; }
  void set(Kind kind, bool holds) { set((kinds_ & ~unsigned{kind}) | (holds ? unsigned{kind} : 0U)); }
  void set(unsigned kinds) {
    kinds_ = static_cast<uint16_t>(kinds);
    lost_ = has(kOnEveryCommand | kUnoptimised)
                ? kAll
                : (has(kOnStores) ? kStores : 0) | (has(kOnCalls) ? kCalls : 0) | (has(kNoCaseMatch) ? kCases : 0);
  }

 private:
  uint16_t kinds_ = 0;
  uint8_t lost_ = kNothing;
};

}  // namespace fuelsh
