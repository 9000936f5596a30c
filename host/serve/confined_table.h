// Sessions that a confined worker process holds. If it dies they are lost, and another takes its place.
#pragma once

#include "host/isolate/worker_process.h"
#include "host/serve/backend.h"

namespace fuelsh::serve {

// For one thread at a time, which must outlive it.
class ConfinedTable final : public Backend {
 public:
  // The worker gets a copy of `empty`. Throws Error if it cannot be started or confined.
  ConfinedTable(Backend& empty, const Confinement& confinement, std::vector<int> descriptors);

  Progress advance(const Order& order, std::string_view request, std::string& reply) override;

 private:
  // Nothing if the worker has died.
  std::optional<Progress> exchange(const Order& order, std::string_view request, std::string& reply);

  WorkerOptions options_;
  std::unique_ptr<WorkerProcess> worker_;
  std::string last_ending_;
};

}  // namespace fuelsh::serve
