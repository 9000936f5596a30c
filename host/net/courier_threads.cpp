// Each call gets a thread, and another to time it: the sandbox's own clock may stand still while it waits.
#include <csignal>
#include <thread>

#include "host/api/running_script.h"
#include "host/net/courier.h"

namespace fuelsh {

// What one sandbox's threads share with it. The mutex also guards each Trip.
struct Depot {
  // With the mutex held.
  void announce() {
    changed.notify_all();
    mailbox->post([] {});
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::shared_ptr<Mailbox> mailbox;  // of the latest run
  int working = 0;                   // abandoned work too
};

namespace {

using Clock = std::chrono::steady_clock;

constexpr int kMostAtOnce = 32;
// How long work may take to notice that it is late or abandoned.
constexpr std::chrono::milliseconds kGrace{250};

struct Trip {
  void do_work(Courier::Work& work) {
    work({[&] { return is_abandoned(); }, [&](uint64_t bytes) { return wait_for_room(bytes); }});
    work = nullptr;
    const std::lock_guard lock(depot->mutex);
    finished = Clock::now();
    --depot->working;
    depot->announce();
  }

  void keep_time() {
    std::unique_lock lock(depot->mutex);
    if (depot->changed.wait_until(lock, deadline + kGrace, [&] { return finished || abandoned; })) return;
    abandoned = true;
    depot->announce();
  }

  bool is_abandoned() const {
    const std::lock_guard lock(depot->mutex);
    return abandoned || Clock::now() >= deadline;
  }

  bool wait_for_room(uint64_t bytes) {
    std::unique_lock lock(depot->mutex);
    if (bytes <= granted) return true;
    wanted = bytes;
    depot->announce();
    depot->changed.wait(lock, [&] { return bytes <= granted || abandoned; });
    return !abandoned;
  }

  std::shared_ptr<Depot> depot;
  Clock::time_point deadline;
  std::optional<Clock::time_point> finished;
  bool abandoned = false;
  uint64_t wanted = 0;
  uint64_t granted = 0;
};

template <class F>
void start_thread(F body) {
  std::thread([body = std::move(body)]() mutable {
    // Signals are for the host's threads, and a closed socket must not end the process.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    body();
  }).detach();
}

// Free, since how often a task is woken depends on timing.
void wait_for_news(RunningScript& run, std::unique_lock<std::mutex>& lock) {
  lock.unlock();
  owe(-price::kSwitch);
  run.scheduler().wait_for_host();
  lock.lock();
}

}  // namespace

Courier::Courier() : depot_(std::make_shared<Depot>()) {}

// So that a host which exits next does not unload a library under a thread that is using it.
Courier::~Courier() {
  std::unique_lock lock(depot_->mutex);
  depot_->changed.wait_for(lock, kGrace, [&] { return depot_->working == 0; });
}

Courier::Report Courier::carry(RunningScript& run, Nanoseconds timeout, Work work, Pay pay) {
  const auto trip = std::make_shared<Trip>(Trip{depot_});
  struct Leaving {
    Trip& trip;
    ~Leaving() {
      const std::lock_guard lock(trip.depot->mutex);
      trip.abandoned = true;
      trip.depot->changed.notify_all();
    }
  } const leaving{*trip};

  std::unique_lock lock(depot_->mutex);
  depot_->mailbox = run.mailbox();
  while (depot_->working == kMostAtOnce) wait_for_news(run, lock);
  const Clock::time_point start = Clock::now();
  trip->deadline = start + std::chrono::nanoseconds(timeout);
  try {
    start_thread([trip] { trip->keep_time(); });
    start_thread([trip, work = std::move(work)]() mutable { trip->do_work(work); });
  } catch (const std::system_error&) {
    return {Ending::NotStarted};
  }
  ++depot_->working;
  while (!trip->finished && !trip->abandoned) {
    if (const uint64_t wanted = trip->wanted; wanted > trip->granted) {
      lock.unlock();
      const uint64_t granted = pay(wanted);
      lock.lock();
      trip->granted = granted;
      depot_->changed.notify_all();
    } else {
      wait_for_news(run, lock);
    }
  }
  const std::chrono::nanoseconds elapsed = trip->finished.value_or(Clock::now()) - start;
  return {trip->finished ? Ending::Done : Ending::Late, elapsed.count()};
}

void Courier::idle(RunningScript& run, Nanoseconds delay) {
  const auto sleep = [](const Errand& errand) {
    while (!errand.abandoned()) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  };
  carry(run, delay, sleep, [](uint64_t bytes) { return bytes; });
}

}  // namespace fuelsh
