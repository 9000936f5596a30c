// A pipeline stage or background job: a fiber that the scheduler runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/base/fiber.h"
#include "runtime/base/ref.h"
#include "runtime/task/clock.h"
#include "runtime/task/list.h"

namespace fuelsh {

class Scheduler;
class SignalTarget;
class Task;

// Tasks that wait for something. Waking only makes them ready, so it is safe anywhere.
class WaitQueue {
 public:
  bool empty() const { return waiting_.empty(); }
  void wake_all() {
    if (!waiting_.empty()) wake_waiting();
  }

 private:
  friend class Scheduler;
  void wake_waiting();
  List<Task> waiting_;
};

// Says where in the script a task is. The host owns the answer, so it is not counted.
class Locator {
 public:
  struct Call {
    std::string function;  // lint: uncounted
    int line;
    std::string file;  // lint: uncounted
  };
  virtual int line() const = 0;
  // As BASH_SOURCE names it. A script that the host gave as text has no name.
  virtual std::string file() const = 0;              // lint: uncounted
  virtual std::vector<Call> call_stack() const = 0;  // lint: uncounted

 protected:
  ~Locator() = default;
};

class Task : public Counted {
 public:
  virtual ~Task() = default;

  // As its parent sees it. The fiber may go on, for an orphan that runs on it.
  bool finished() const { return announced_; }
  // Woken when it ends or stops.
  WaitQueue& changed() { return joiners_; }
  int status() const { return status_; }
  // Null until it has run.
  const Context* context() const { return fiber_ ? &fiber_->context : nullptr; }

  const Locator* locator = nullptr;
  int start_line = 0;                 // stands in for a locator until a shell runs here
  SignalTarget* innermost = nullptr;  // the process that is running on this task
  int depth = 0;                      // calls, substitutions and shells, those of its ancestors included
  bool awaited_at_exit = false;       // a process substitution
  bool signalled = false;
  bool sleeping = false;       // in Scheduler::wait
  bool parked = false;         // its innermost process is stopped, so it gets no turn
  bool interruptible = false;  // see SignalTarget::Interruptible
  bool interrupted = false;
  bool abandoned = false;  // its outermost process was killed while a child ran, and its end is announced apart
  uint8_t killed_by = 0;   // the signals that have ended or stopped its outermost process
  uint8_t stopped_by = 0;

 protected:
  virtual int run() = 0;
  // Frees what the task holds as soon as it ends, closing its pipes. Also called if it never started.
  virtual void finish() = 0;

 private:
  friend class Scheduler;
  friend class WaitQueue;

  Scheduler* scheduler_ = nullptr;
  std::optional<Fiber> fiber_;
  Link<Task> queue_link_{this};
  Link<Task> live_link_{this};
  WaitQueue joiners_;
  int status_ = 0;
  bool finished_ = false;
  bool has_run_ = false;  // since its stack was last shrunk
  bool announced_ = false;
};

}  // namespace fuelsh
