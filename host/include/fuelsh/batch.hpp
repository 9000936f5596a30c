// Many jobs, each in a fresh sandbox, on threads. Jobs and results are the JSON lines of `fuelsh batch`.
#pragma once

#include <fuelsh/sandbox.hpp>

namespace fuelsh {

// The limits of `fuelsh batch`: the usual ones, and 30 seconds.
inline constexpr Limits kBatchLimits{.timeout_ns = 30'000'000'000};

struct BatchOptions {
  SandboxOptions sandbox{.limits = kBatchLimits};  // defaults and ceilings
  unsigned threads = 0;                            // 0 is all the cores that may be used
  bool unordered = false;
  bool timing = false;
  std::string setup = {};  // a script to run once; every job starts from the shell and the files that it leaves
};

// One thread may submit while another takes. Dropping it cancels what is unfinished. The child of a fork may only
// drop its parent's batch: any other call throws Error.
class FUELSH_EXPORT Batch {
 public:
  explicit Batch(BatchOptions options = {});
  ~Batch();

  // Whether enough is queued to keep every thread busy. To hold memory flat, take a result before submitting more.
  bool full() const;
  // Never blocks. `line` is what the result of an invalid job will say. With a `problem`, the job is invalid, and
  // that is its error.
  void submit(std::string job, uint64_t line, std::string problem = {});
  // How many jobs have been submitted and their results not taken.
  size_t pending() const;
  // The next result, without a newline. Nothing if none is pending, or none is ready in time. After `full` has
  // said yes, a wait with a timeout also ends once there is room, so that a slow job need not idle the other threads.
  std::optional<std::string> take(uint64_t timeout_ns = kNoLimit);

 private:
  std::unique_ptr<class BatchState> state_;
};

// A result's JSON, without an id.
FUELSH_EXPORT std::string to_json(const Outcome& outcome);

}  // namespace fuelsh
