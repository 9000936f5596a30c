// For WebAssembly, which has neither threads nor libcurl: the host's transport is called on the host's stack, and may
// put off its answer, as trips.h describes.
#include <chrono>
#include <map>

#include "host/api/running_script.h"
#include "host/net/courier.h"
#include "host/net/trips.h"

namespace fuelsh {
namespace {

struct DeferredTrip {
  explicit DeferredTrip(RunningScript& run, Nanoseconds limit) : mailbox(run.mailbox()), timeout(limit) {
    awaited()[number] = this;
  }
  ~DeferredTrip() { awaited().erase(number); }
  DeferredTrip(const DeferredTrip&) = delete;
  DeferredTrip& operator=(const DeferredTrip&) = delete;

  static std::map<uint64_t, DeferredTrip*>& awaited() {
    static std::map<uint64_t, DeferredTrip*> trips;
    return trips;
  }

  static inline uint64_t count = 0;
  static inline DeferredTrip* current = nullptr;
  static inline void (*idler)() = nullptr;

  const uint64_t number = ++count;
  const std::shared_ptr<Mailbox> mailbox;
  const Nanoseconds timeout;
  int state = FUELSH_TRIP_READY;
  uint64_t arrived = 0;
};

}  // namespace

std::shared_ptr<HttpTransport> libcurl_transport(std::string /*ca_file*/) { return nullptr; }

Courier::Courier() = default;
Courier::~Courier() = default;

Courier::Report Courier::carry(RunningScript& run, Nanoseconds timeout, Work work, Pay pay) {
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] { return std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count(); };
  DeferredTrip trip(run, timeout);
  uint64_t granted = 0;
  const Errand errand{[&] { return elapsed() >= timeout; }, [&](uint64_t bytes) { return bytes <= granted; }};
  while (trip.state != FUELSH_TRIP_LATE) {
    if (trip.arrived > granted) {
      granted = pay(trip.arrived);
    } else if (trip.state == FUELSH_TRIP_UNDER_WAY) {
      owe(-price::kSwitch);  // how often a task is woken depends on timing
      run.scheduler().wait_for_host();
    } else {
      run.call_host([&] {
        const Override current(DeferredTrip::current, &trip);
        used_real_network = false;
        work(errand);
      });
      if (trip.state == FUELSH_TRIP_READY) return {Ending::Done, elapsed()};
    }
  }
  return {Ending::Late, std::max<Nanoseconds>(elapsed(), timeout)};
}

void Courier::idle(RunningScript& run, Nanoseconds delay) {
  carry(run, delay, [](const Errand& /*errand*/) { DeferredTrip::idler(); }, [](uint64_t bytes) { return bytes; });
}

}  // namespace fuelsh

using fuelsh::DeferredTrip;

uint64_t fuelsh_trip_current() { return DeferredTrip::current->number; }

int64_t fuelsh_trip_defer() {
  DeferredTrip::current->state = FUELSH_TRIP_UNDER_WAY;
  return DeferredTrip::current->timeout;
}

void fuelsh_trip_was_real() { fuelsh::used_real_network = true; }

void fuelsh_trip_report(uint64_t trip, int state, uint64_t bytes) {
  const auto found = DeferredTrip::awaited().find(trip);
  if (found == DeferredTrip::awaited().end()) return;
  DeferredTrip& reported = *found->second;
  reported.mailbox->post([&] {
    reported.state = state;
    reported.arrived = bytes;
  });
}

int fuelsh_trip_abandoned(uint64_t trip) { return DeferredTrip::awaited().contains(trip) ? 0 : 1; }

void fuelsh_trip_set_idler(void (*idler)()) { DeferredTrip::idler = idler; }
