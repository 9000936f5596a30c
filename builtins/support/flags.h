// The options of a shell builtin, read as bash reads them: letters only, and none after the first operand.
#pragma once

#include "runtime/state/shell.h"

namespace fuelsh {

inline constexpr Status kUsageStatus = 2;

class Flags {
 public:
  // In `spec`, a colon after a letter means that it takes a value; a leading + allows +x as well as -x.
  Flags(Shell& shell, Arguments arguments, std::string_view spec)
      : Flags(shell, arguments, spec, [](char /*letter*/, bool /*turned_on*/, std::string_view /*value*/) {}) {}
  // For options that may be repeated, or whose order matters: `each` is called with every one in turn.
  using Each = FunctionRef<void(char letter, bool turned_on, std::string_view value)>;
  Flags(Shell& shell, Arguments arguments, std::string_view spec, Each each);

  // False after a usage error, which has been reported, or after --help. Then return kUsageStatus.
  explicit operator bool() const { return valid_; }
  bool operator[](char letter) const { return (on_ & bit(letter)) != 0; }
  bool turned_off(char letter) const { return (off_ & bit(letter)) != 0; }
  bool any() const { return (on_ | off_) != 0; }
  std::optional<std::string_view> value(char letter) const;

  Arguments operands;

 private:
  static constexpr size_t kMostValues = 9;  // as many letters as take one in any builtin
  static uint64_t bit(char letter) { return uint64_t{1} << (letter & 63); }
  bool read_cluster(Shell& shell, std::string_view word, std::string_view spec, Each each);

  uint64_t on_ = 0;
  uint64_t off_ = 0;
  struct Given {
    char letter;
    const char* text;
    size_t size;
  } values_[kMostValues];
  size_t value_count_ = 0;
  bool valid_ = true;
};

// Reports `message`, if any, and the running builtin's usage.
Status builtin_usage(Shell& shell, std::string_view message = {});

}  // namespace fuelsh
