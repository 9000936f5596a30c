// A call of the host's code that is in progress, as Run::current and Run::defer find it.
#pragma once

#include "host/api/mailbox.h"

namespace fuelsh {

class RunningScript;

// What a deferred callback comes to.
struct Verdict {
  Denial denial;
  std::optional<HttpHeaders> headers;
};

// What the held run and the host's copies of a Deferral share. The mailbox guards it.
struct DeferredVerdict {
  std::shared_ptr<Mailbox> mailbox;
  bool finished = false;
  Verdict verdict;
  std::optional<std::string> failure;
};

class Callback {
 public:
  // It is this thread's innermost for as long as it lives, which must be on the host's own stack.
  Callback(RunningScript& run, std::shared_ptr<DeferredVerdict>* deferred);
  ~Callback();
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;

 private:
  friend class Run;
  static Callback& innermost();

  RunningScript& run_;
  std::shared_ptr<DeferredVerdict>* deferred_;  // null if it cannot be put off
  std::optional<Run> lent_;                     // which does not own the run
  Callback* outer_;
};

}  // namespace fuelsh
