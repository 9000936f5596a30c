// What the scheduler asks whoever is recording a run, or replaying one. Only these depend on the world outside: when
// the host's news arrives, and what the real clock reads.
#pragma once

#include <atomic>

#include "runtime/task/clock.h"

namespace fuelsh {

class Witness {
 public:
  // At the end of a turn, or while every task waits: whether to wake those that wait for the host.
  virtual bool admits_news(std::atomic<bool>& posted, bool idle) = 0;
  virtual void will_wait_for_host(Nanoseconds deadline) = 0;
  virtual void has_waited_for_host() = 0;

  // These two are asked only under the real clock.
  virtual Nanoseconds read_clock() = 0;
  // While every task waits. It is asked any number of times, so the answer moves on only when `due` is reached.
  virtual Nanoseconds glance_at_clock(Nanoseconds due) = 0;

 protected:
  ~Witness() = default;
};

}  // namespace fuelsh
