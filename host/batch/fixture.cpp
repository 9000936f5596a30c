#include "host/batch/fixture.h"

#include <deque>

namespace fuelsh {
namespace {

// What does not fit, or cannot be read, stays on the host, for each job that wants it to read at its own cost.
constexpr uint64_t kMostHeld = uint64_t{1} << 30;

void load_overlays(Tree& tree, const Meter& meter) {
  for (std::deque<InodeNumber> waiting = {Tree::kRoot}; !waiting.empty(); waiting.pop_front()) {
    const InodeNumber number = waiting.front();
    const Inode& inode = tree[number];
    if (inode.unloaded && !inode.read_only() && meter.memory_held() + inode.stat.size <= kMostHeld) tree.load(number);
    for (const auto& [name, child] : tree[number].entries) waiting.push_back(child);
  }
}

}  // namespace

Fixture::Fixture(const SandboxOptions& options) : holder_(options) {
  SandboxCore& core = Internals::core(holder_);
  const Visit visit(core);
  load_overlays(visit.guest.kernel.tree, core.meter);
  tree().freeze(freezer_.emplace(Freezer::Term::UntilThawed));
}

Fixture::~Fixture() {
  const MeterScope scope(Internals::core(holder_).meter);
  freezer_->thaw();
  freezer_.reset();
}

}  // namespace fuelsh
