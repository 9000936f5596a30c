// Runs a transport's calls, which block, so that the run does not.
#pragma once

#include <functional>
#include <memory>

#include "runtime/base/function_ref.h"
#include "runtime/task/clock.h"

namespace fuelsh {

class RunningScript;

// Set by the default transport on the thread that calls it, so that it shows through a host's wrapper.
inline thread_local bool used_real_network = false;

// What the work may ask of the task that waits for it.
struct Errand {
  std::function<bool()> abandoned;
  std::function<bool(uint64_t bytes)> may_hold;
};

class Courier {
 public:
  // It may outlive the call, so it must own all that it uses. It must not throw.
  using Work = std::function<void(const Errand&)>;
  // Runs on the task: pays for that many bytes in all, and gives how many may now be held.
  using Pay = FunctionRef<uint64_t(uint64_t bytes)>;

  enum class Ending : uint8_t { Done, Late, NotStarted };
  struct Report {
    Ending ending = Ending::Done;  // when Late, the work is still running
    Nanoseconds elapsed = 0;
  };

  Courier();
  ~Courier();
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;

  // From a task, which waits. If the task is ended meanwhile, the work is abandoned.
  Report carry(RunningScript& run, Nanoseconds timeout, Work work, Pay pay);
  // From a task, which waits for this much of the host's time.
  void idle(RunningScript& run, Nanoseconds delay);

 private:
  std::shared_ptr<struct Depot> depot_;
};

}  // namespace fuelsh
