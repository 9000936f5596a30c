// A fork freezes what has changed since the last one, and both sides go on from the frozen state, copying what they
// change. Nothing that one side does can then reach the other, not even its fuel.
#include <algorithm>
#include <atomic>

#include "host/api/embedding.h"
#include "host/api/snapshot/records.h"
#include "runtime/base/freezer.h"

namespace fuelsh {
namespace {

constinit std::atomic<size_t> frozen_bytes = 0;

}  // namespace

class FrozenState {
 public:
  // Takes the state out of the world, which is left with no inside.
  explicit FrozenState(SandboxCore& core) : earlier_(std::move(core.frozen)) {
    core.end_live_state();
    parts_.emplace(Parts{core.save()});
    core.guest.reset();  // its references could not be counted down once they are frozen
    auto& [state, freezer] = *parts_;
    state.tree.freeze(freezer);
    state.names.freeze(freezer);
    state.shell.freeze(freezer);
    if (state.who.other_groups) freezer.freeze(*state.who.other_groups);
    state.resource_limits.table.freeze(freezer, [](const ResourceLimits::Table& /*numbers*/) {});
    state.history.freeze(freezer, [&](const History& history) {
      for (const Value& line : history.lines) parts_->freezer.freeze(line);
    });
    size = core.meter.memory_held();
    first_size = earlier_ ? earlier_->first_size : size;
    own_size_ = size - std::min(size, earlier_ ? earlier_->size : 0);
    frozen_bytes += own_size_;
  }
  ~FrozenState() {
    frozen_bytes -= own_size_;
    const Unmetered unmetered;
    parts_->freezer.thaw();
    parts_.reset();
    // A long line of forks is freed by this loop, rather than by recursion.
    static constinit thread_local std::shared_ptr<FrozenState>* next_to_free = nullptr;
    if (next_to_free != nullptr) {
      *next_to_free = std::move(earlier_);
      return;
    }
    next_to_free = &earlier_;
    while (earlier_) std::shared_ptr<FrozenState>(std::move(earlier_)).reset();
    next_to_free = nullptr;
  }
  FrozenState(const FrozenState&) = delete;
  FrozenState& operator=(const FrozenState&) = delete;

  const SavedState& state() const { return parts_->state; }

  size_t size = 0;        // the memory held at this fork
  size_t first_size = 0;  // the memory held at the first fork of the line

 private:
  struct Parts {
    SavedState state;
    Freezer freezer{Freezer::Term::UntilThawed};
  };

  std::shared_ptr<FrozenState> earlier_;  // which this state shares in turn
  std::optional<Parts> parts_;
  size_t own_size_ = 0;
};

namespace {

// Frozen data stays held when the sandbox replaces it. A copy costs time, so it waits until the line has doubled.
bool needs_compacting(const SandboxCore& core) {
  constexpr size_t kSmall = 1 << 20;
  if (!core.frozen) return false;
  const uint64_t first = core.frozen->first_size;
  const uint64_t held = core.meter.memory_held();
  const uint64_t limit = core.options.limits.memory;
  return held > first + std::min(first + kSmall, limit > first ? (limit - first) / 2 : 0);
}

// Gives the sandbox a copy of only what it still uses, which shares nothing.
void compact(SandboxCore& core) {
  std::string data;
  snapshot::write(core, data);
  Meter fresh;
  const auto saved = [&] {
    const MeterScope scope(fresh);
    return snapshot::read(data, snapshot::kFormatVersion, core.options.mounts, Meter::kUnlimited).state;
  }();
  core.guest.reset();
  core.frozen.reset();
  core.meter = std::move(fresh);
  core.resume(saved);
}

// Gives `child` a copy of what is not frozen yet, and leaves `core` as it is. Freezing would end a session's jobs, and
// compacting would copy the files that it only borrows.
void copy_unfrozen(SandboxCore& core, SandboxCore& child) {
  std::string data;
  snapshot::write(core, data, false);
  const MeterScope scope(child.meter);
  const Tree tree = core.guest->kernel.tree.separate_copy();
  child.resume(snapshot::read(data, snapshot::kFormatVersion, core.options.mounts, Meter::kUnlimited, &tree).state);
  if (core.frozen) child.meter.reserve(core.frozen->size);
}

}  // namespace

const SavedState& SandboxCore::freeze() {
  if (changed_since_frozen) {
    const MeterScope scope(meter);
    if (needs_compacting(*this)) compact(*this);
    frozen = std::make_shared<FrozenState>(*this);
    resume(frozen->state());
    changed_since_frozen = false;
  }
  return frozen->state();
}

void Sandbox::reseed(uint64_t seed) {
  const Visit visit(Internals::core(*this));
  visit.guest.kernel.random = Random(seed);
  visit.guest.shell.state.random.seeded = false;
}

size_t SandboxCore::unshared_memory() const {
  return meter.memory_held() - std::min(meter.memory_held(), frozen ? frozen->size : 0);
}

size_t memory_shared_by_forks() { return frozen_bytes; }

Sandbox Sandbox::fork() {
  SandboxCore& core = Internals::core(*this);
  core.require_idle();
  core.require_copyable("fork");
  const bool copies = core.holds_live_state || (core.borrows_files && needs_compacting(core));
  const SavedState* state = copies ? nullptr : &core.freeze();
  const auto child = std::make_shared<SandboxCore>(core.options);
  child->frozen = core.frozen;
  child->changed_since_frozen = copies;
  child->borrows_files = core.borrows_files;
  child->first_forked_size =
      core.first_forked_size == 0 && core.frozen ? core.frozen->first_size : core.first_forked_size;
  child->replayed_files = core.replayed_files;
  if (core.added) {
    child->embedding().commands = core.added->commands;
    child->embedding().hooks = core.added->hooks;
  }
  if (copies) {
    copy_unfrozen(core, *child);
    return Sandbox(child);
  }
  const MeterScope scope(child->meter);
  child->resume(*state);
  child->meter.inherit_memory(core.meter);
  return Sandbox(child);
}

}  // namespace fuelsh
