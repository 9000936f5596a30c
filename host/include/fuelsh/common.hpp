// What every part of the API uses.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

// The shared library exports only what has this mark.
#define FUELSH_EXPORT __attribute__((visibility("default")))

namespace fuelsh {

inline constexpr uint64_t kNoLimit = UINT64_MAX;
inline constexpr int64_t kNeverDue = INT64_MAX;

// Misuse of the API, or an option that cannot be honoured. A script's own failures are never exceptions.
class FUELSH_EXPORT Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Each applies to one run. Passing one ends the run with a trap.
struct Limits {
  uint64_t fuel = 2'000'000'000;
  uint64_t memory = 256 << 20;
  uint64_t output = 16 << 20;
  uint64_t timeout_ns = kNoLimit;
  uint64_t depth = 10'000;
  uint64_t tasks = 1024;
  uint64_t files = 100'000;
  uint64_t script = 16 << 20;  // this and the next give a syntax error instead
  uint64_t nesting = 500;

  // A copy with one changed, as in `sandbox.limits().with(&Limits::fuel, 1000)`.
  constexpr Limits with(uint64_t Limits::* limit, uint64_t value) const {
    Limits changed = *this;
    changed.*limit = value;
    return changed;
  }
};

FUELSH_EXPORT std::string version();
FUELSH_EXPORT int fuel_version();

}  // namespace fuelsh
