// Ending a git command from any depth. Nothing needs cleaning up on the way: see store/disk.h.
#pragma once

#include "runtime/base/format.h"

namespace fuelsh::git {

using View = std::string_view;

inline constexpr int kFatalStatus = 128;
inline constexpr int kUsageStatus = 129;

struct Exit {
  int status;
  String message;            // for stderr, as it stands
  bool unsupported = false;  // then the message names what fuelsh lacks
};

[[noreturn]] void leave(int status, View message = {});
[[noreturn]] void leave_with(int status, View label, fmt::string_view pattern, fmt::format_args arguments);
// For a real command, option or format that fuelsh does not have (L-GIT-001).
[[noreturn]] void refuse(View what, int status = kFatalStatus);

template <class... Arguments>
[[noreturn]] void die(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  leave_with(kFatalStatus, "fatal: ", text_of_pattern(pattern), fmt::make_format_args(arguments...));
}

template <class... Arguments>
[[noreturn]] void fail(int status, fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  leave_with(status, "error: ", text_of_pattern(pattern), fmt::make_format_args(arguments...));
}

}  // namespace fuelsh::git
