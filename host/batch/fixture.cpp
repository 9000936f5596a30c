#include "host/batch/fixture.h"

#include <deque>

#include "host/agents/file_source.h"
#include "host/api/image_contents.h"
#include "runtime/process/accounts.h"

namespace fuelsh {
namespace {

// What does not fit, or cannot be read, stays on the host, for each job that wants it to read at its own cost.
constexpr uint64_t kMostHeld = uint64_t{1} << 30;

void load_overlays(Tree& tree, const Meter& meter) {
  for (std::deque<InodeNumber> waiting = {Tree::kRoot}; !waiting.empty(); waiting.pop_front()) {
    const InodeNumber number = waiting.front();
    const Inode& inode = tree[number];
    const bool wanted = inode.unloaded && !inode.read_only() && !is_file_source(*inode.mount);
    if (wanted && meter.memory_held() + inode.stat.size <= kMostHeld) tree.load(number);
    for (const auto& [name, child] : tree[number].entries) waiting.push_back(child);
  }
}

// A name that is no account only renames the usual one, which each job does for itself.
std::string owner_for(const SandboxOptions& options) {
  const Unmetered unmetered;
  Tree tree = starting_tree(options);
  std::string owner(Identity().user);
  BareFiles bare(tree);
  for_each_user(bare.files, [&](const UserEntry& user) {
    if (user.name == options.user || user.id == parse_account_id(options.user)) owner = user.name;
    return true;
  });
  return owner;
}

SandboxOptions with_machine(SandboxOptions options, const SandboxOptions& job, std::string owner) {
  options.as_linux = job.as_linux;
  options.image = job.image;
  options.user = std::move(owner);
  return options;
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

bool Fixture::suits(const SandboxOptions& job, std::string_view owner) const {
  const SandboxOptions& own = Internals::core(holder_).options;
  return own.as_linux == job.as_linux && own.image == job.image && own.user == owner;
}

Fixtures::Fixtures(const SandboxOptions& defaults)
    : defaults_(defaults), usual_owner_(owner_for(defaults)), usual_(with_machine(defaults, defaults, usual_owner_)) {}

const Tree& Fixtures::tree_for(const SandboxOptions& job) const {
  if (job.user == defaults_.user && usual_.suits(job, usual_owner_)) return usual_.tree();
  const std::string owner = owner_for(job);
  if (usual_.suits(job, owner)) return usual_.tree();
  const std::lock_guard lock(mutex_);
  for (const Fixture& other : others_) {
    if (other.suits(job, owner)) return other.tree();
  }
  return others_.emplace_back(with_machine(defaults_, job, owner)).tree();
}

}  // namespace fuelsh
