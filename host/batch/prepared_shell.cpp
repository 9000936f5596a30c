#include "host/batch/prepared_shell.h"

#include "runtime/base/text.h"

namespace fuelsh {
namespace {

void require_prepared(const Outcome& outcome) {
  constexpr size_t kMostShown = 2000;
  if (outcome.status == 0) return;
  std::string message = "the set-up script failed with status " + std::to_string(outcome.status);
  const std::string_view said = trim_space(outcome.err);
  if (!said.empty()) message.append("\n").append(said.substr(said.size() - std::min(said.size(), kMostShown)));
  throw Error(message);
}

}  // namespace

PreparedShell::PreparedShell(Sandbox sandbox, const SandboxOptions& options, const std::string& script)
    : holder_(std::move(sandbox)), defaults_(options) {
  Outcome outcome = holder_.run(script, {.name = "set-up", .from_file = true});
  require_prepared(outcome);
  unsupported_ = std::move(outcome.unsupported);
  for (Gap& gap : unsupported_) gap.line = 0;
  Visit(Internals::world(holder_)).inside.shell.set_trap(kExitTrap, Value::unset());  // it has run
  defaults_.env = {};
  defaults_.epoch_ns.reset();
  defaults_.cwd = holder_.cwd();
  state_ = &Internals::world(holder_).freeze();
}

Sandbox PreparedShell::sandbox(const SandboxOptions& job) const {
  Sandbox made = Internals::sandbox(std::make_shared<World>(job));
  World& world = Internals::world(made);
  const MeterScope scope(world.meter);
  world.resume(*state_);
  World::Inside& inside = *world.inside;
  if (job.seed != defaults_.seed) {
    inside.machine.random = Random(job.seed);
    inside.shell.state.random = {};
  }
  if (job.epoch_ns) {
    inside.machine.scheduler.timeline = {*job.epoch_ns};
    inside.shell.assign(slot::kSeconds, Value::of(0));
  }
  import_environment(world);
  if (job.cwd != defaults_.cwd) require(world.enter(job.cwd), "make the working directory", job.cwd);
  return made;
}

void PreparedShell::reset_shell(Sandbox& sandbox, const SandboxOptions& job) const {
  World& world = Internals::world(sandbox);
  const Visit visit(world);
  visit.inside.process.descriptors = Descriptors();
  const Machine& machine = visit.inside.machine;
  const Tree tree = machine.tree;
  SavedState next = *state_;
  next.timeline = machine.scheduler.timeline;
  next.random = machine.random.state();
  next.last_pid = machine.last_pid;
  if (job.seed != defaults_.seed) next.shell.random = {};
  world.resume(next, tree);
  if (job.epoch_ns) world.inside->shell.assign(slot::kSeconds, Value::of(0));
  import_environment(world);
  // An earlier step may have removed the directory, or put a file in its place.
  if (failed(world.enter(job.cwd))) world.enter("/");
}

void PreparedShell::add_unsupported(Outcome& outcome) const {
  outcome.unsupported.insert(outcome.unsupported.begin(), unsupported_.begin(), unsupported_.end());
}

void PreparedShell::import_environment(World& world) const {
  Vm& shell = world.inside->shell;
  for (const auto& [name, value] : world.options.env) {
    const std::optional<Slot> slot = world.inside->engine.names.find(name);
    if (slot && shell.variable(*slot).has(Variable::kArrayFlags | Variable::kNameRef | Variable::kReadOnly))
      throw Error("env: " + name + " is an array, a nameref or read-only in the shell that was set up");
  }
  world.import_environment();
}

}  // namespace fuelsh
