// How other threads reach a run. It outlives the run, so a late word is harmless.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/task/scheduler.h"

namespace fuelsh {

struct CallState;

struct Mailbox {
  // Makes `change` under the lock, and wakes whoever waits for news.
  template <class F>
  void post(F&& change) {
    post_if([&] {
      change();
      return true;
    });
  }
  // The same, if `change` says that there is news.
  template <class F>
  bool post_if(F&& change) {
    const std::lock_guard lock(mutex);
    if (!change()) return false;
    news = news_since_step = true;
    if (scheduler != nullptr) scheduler->host_has_news();
    arrived.notify_all();
    wake_if_due();
    return true;
  }
  // With the lock held.
  void wake_if_due() {
    if (wake && news_since_step && std::exchange(may_wake, false)) wake();
  }

  std::recursive_mutex turn;  // held for each step, and for each use of a call's files
  std::mutex mutex;           // guards the rest, and the state of each call
  std::condition_variable arrived;
  Scheduler* scheduler = nullptr;  // until the run is over
  std::function<void()> wake;
  std::vector<CallState*> calls;  // that tasks are waiting for
  bool news = false;              // since the last wait
  bool news_since_step = false;   // began
  bool may_wake = false;          // the last step has returned, and `wake` has not been called since
  std::string input;
  bool input_closed = false;
  bool cancelled = false;
};

}  // namespace fuelsh
