#include "host/api/world.h"

#include <ctime>

#include "builtins/commands.h"
#include "runtime/process/image.h"

namespace fuelsh {
namespace {

template <clockid_t Clock>
Nanoseconds read_clock() {
  timespec time{};
  clock_gettime(Clock, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

}  // namespace

Images::Images() : registry(all_builtins(), all_utilities()), shell(registry) {
  populate_image(tree, registry);
  tree.freeze();
}

const Images& Images::get() {
  static const Images* const images = [] {
    const Unmetered unmetered;
    return new Images;
  }();
  return *images;
}

World::Inside::Inside(Meter& meter, const SandboxOptions& options)
    : machine(meter, Images::get().registry, Images::get().tree,
              {read_clock<CLOCK_MONOTONIC>, options.real_clock ? read_clock<CLOCK_REALTIME> : nullptr},
              options.epoch_ns.value_or(kDefaultEpoch), options.seed),
      engine(Images::get().shell, machine),
      process(machine, no_environment),
      shell(engine, process, *Images::get().shell.fresh) {
  machine.tree.follow_symlinks = options.follow_symlinks;
}

World::World(const SandboxOptions& options) : limits(options.limits) {
  const MeterScope scope(meter);
  inside.emplace(meter, options);
}

World::~World() {
  const MeterScope scope(meter);
  inside.reset();
}

void World::require_idle() const {
  if (running) throw Error("the sandbox is in the middle of a run");
}

}  // namespace fuelsh
