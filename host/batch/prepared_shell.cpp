#include "host/batch/prepared_shell.h"

#include "host/api/login.h"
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
  Visit(Internals::core(holder_)).guest.shell.set_trap(kExitTrap, Value::unset());  // it has run
  defaults_.env = {};
  defaults_.epoch_ns.reset();
  defaults_.cwd = holder_.cwd();
  state_ = &Internals::core(holder_).freeze();
}

Sandbox PreparedShell::sandbox(const SandboxOptions& job) const {
  if (job.as_linux != defaults_.as_linux || job.image != defaults_.image)
    throw Error("with a set-up script, a job cannot have its own \"linux\" or \"image\"");
  Sandbox made = Internals::sandbox(std::make_shared<SandboxCore>(job));
  SandboxCore& core = Internals::core(made);
  core.options.user = defaults_.user;  // who alone need not be in /etc/passwd
  const MeterScope scope(core.meter);
  core.resume(*state_);
  SandboxCore::Guest& inside = *core.guest;
  if (job.seed != defaults_.seed) {
    inside.kernel.random = Random(job.seed);
    inside.shell.state.random = {};
  }
  if (job.epoch_ns) {
    inside.kernel.scheduler.timeline = {*job.epoch_ns};
    inside.shell.assign(slot::kSeconds, Value::of(0));
  }
  import_environment(core, job.user);
  if (job.cwd != defaults_.cwd) require(core.enter(job.cwd), "make the working directory", job.cwd);
  return made;
}

void PreparedShell::reset_shell(Sandbox& sandbox, const SandboxOptions& job, std::string_view user) const {
  SandboxCore& core = Internals::core(sandbox);
  const Visit visit(core);
  visit.guest.process.descriptors = Descriptors();
  const Kernel& kernel = visit.guest.kernel;
  const Tree tree = kernel.tree;
  SavedState next = *state_;
  next.timeline = kernel.scheduler.timeline;
  next.random = kernel.random.state();
  next.last_pid = kernel.last_pid;
  if (job.seed != defaults_.seed) next.shell.random = {};
  core.resume(next, tree);
  if (job.epoch_ns) core.guest->shell.assign(slot::kSeconds, Value::of(0));
  import_environment(core, user);
  // An earlier step may have removed the directory, or put a file in its place.
  if (failed(core.enter(job.cwd))) core.enter("/");
}

void PreparedShell::add_unsupported(Outcome& outcome) const {
  outcome.unsupported.insert(outcome.unsupported.begin(), unsupported_.begin(), unsupported_.end());
}

void PreparedShell::import_environment(SandboxCore& core, std::string_view user) const {
  Vm& shell = core.guest->shell;
  for (const auto& [name, value] : core.options.env) {
    const std::optional<Slot> slot = core.guest->loader.names.find(name);
    if (slot && shell.variable(*slot).has(Variable::kArrayFlags | Variable::kNameRef | Variable::kReadOnly))
      throw Error("env: " + name + " is an array, a nameref or read-only in the shell that was set up");
  }
  if (user != defaults_.user) log_in(core, account_named(core, user));
  else core.import_environment();
}

}  // namespace fuelsh
