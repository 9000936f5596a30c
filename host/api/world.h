// Everything inside one sandbox.
#pragma once

#include <fuelsh/fuelsh.hpp>

#include "vm/vm.h"

namespace fuelsh {

// What every sandbox starts from. It is made on first use, and never changed or freed.
struct Images {
  static const Images& get();

  Registry registry;
  Tree tree;
  ShellImage shell;

 private:
  Images();
};

class World {
 public:
  explicit World(const SandboxOptions& options);
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  // All of it is counted, so it may be touched only inside a MeterScope of `meter`.
  struct Inside {
    Inside(Meter& meter, const SandboxOptions& options);

    Machine machine;
    Engine engine;
    OwnedEnvironment no_environment;
    Process process;
    Vm shell;
  };

  void require_idle() const;

  Meter meter;
  Limits limits;
  std::vector<std::shared_ptr<const Mount>> mounts;
  std::optional<Inside> inside;
  bool running = false;
};

}  // namespace fuelsh
