#pragma once

#include <cstdint>

namespace fuelsh {

using Nanoseconds = int64_t;
inline constexpr Nanoseconds kSecond = 1'000'000'000;
inline constexpr Nanoseconds kNever = INT64_MAX;
inline constexpr Nanoseconds kNanosecondsPerFuel = 100;
// Fuel past this does not move the clock. Only a host's own charge can come to so much.
inline constexpr int64_t kMostTimedFuel = kNever / kNanosecondsPerFuel / 2;

// Saturates, so that `sleep infinity` needs no special case.
inline Nanoseconds later(Nanoseconds time, Nanoseconds delay) {
  Nanoseconds sum = 0;
  return __builtin_add_overflow(time, delay, &sum) ? kNever : sum;
}

// The host's clocks, handed in so that the runtime itself makes no system call.
struct HostClock {
  Nanoseconds (*monotonic)() = nullptr;
  Nanoseconds (*calendar)() = nullptr;  // null when the sandbox's clock is virtual
};

}  // namespace fuelsh
