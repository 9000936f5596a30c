// How other threads reach a run. It outlives the run, so a late word is harmless.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>

#include "runtime/task/scheduler.h"

namespace fuelsh {

struct Mailbox {
  // Makes `change` under the lock, and wakes whoever waits for news.
  template <class F>
  void post(F&& change) {
    const std::lock_guard lock(mutex);
    change();
    news = true;
    if (scheduler != nullptr) scheduler->host_has_news();
    arrived.notify_all();
  }

  std::recursive_mutex turn;  // held for each step, and for each use of a call's files
  std::mutex mutex;           // guards the rest, and the state of each call
  std::condition_variable arrived;
  Scheduler* scheduler = nullptr;  // until the run is over
  bool news = false;
  std::string input;
  bool input_closed = false;
};

}  // namespace fuelsh
