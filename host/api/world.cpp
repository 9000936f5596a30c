#include "host/api/world.h"

#include <ctime>

#include "builtins/commands.h"
#include "host/api/embedding.h"
#include "host/net/gateway.h"
#include "runtime/base/freezer.h"
#include "runtime/process/image.h"

namespace fuelsh {
namespace {

template <clockid_t Clock>
Nanoseconds read_clock() {
  timespec time{};
  clock_gettime(Clock, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

HostClock clock_for(const SandboxOptions& options) {
  return {read_clock<CLOCK_MONOTONIC>, options.real_clock ? read_clock<CLOCK_REALTIME> : nullptr};
}

}  // namespace

Images::Images() : registry(all_builtins(), all_utilities()), shell(registry) {
  populate_image(tree, registry);
  Freezer freezer(Freezer::Term::Forever);
  tree.freeze(freezer);
}

const Images& Images::get() {
  static const Images* const images = [] {
    const Unmetered unmetered;
    return new Images;
  }();
  return *images;
}

World::Inside::Inside(Meter& meter, HostClock clock, const Tree& tree, Nanoseconds epoch, uint64_t seed)
    : machine(meter, Images::get().registry, tree, clock, epoch, seed),
      engine(Images::get().shell, machine),
      process(machine, no_environment),
      shell(engine, process, *Images::get().shell.fresh) {}

World::Inside::Inside(Meter& meter, HostClock clock, const SavedState& saved, const Tree& tree)
    : machine(meter, Images::get().registry, tree, clock, 0, 0),
      engine(Images::get().shell, machine, &saved.names),
      process(machine, no_environment),
      shell(engine, process, saved.shell) {
  machine.scheduler.timeline = saved.timeline;
  machine.random = Random(saved.random);
  machine.last_pid = saved.last_pid;
  machine.identity = saved.identity;
  machine.history = saved.history;
  process.files.cwd = saved.cwd;
  process.files.umask = saved.umask;
  process.signals.renumber(saved.shell.shell_pid);
  process.signals.ignored = saved.ignored_signals;
  process.signals.caught = saved.caught_signals;
}

SavedState World::save() const {
  const Machine& machine = inside->machine;
  const Process& process = inside->process;
  return {.tree = machine.tree,
          .names = inside->engine.names,
          .shell = inside->shell.state,
          .timeline = machine.scheduler.timeline,
          .random = machine.random.state(),
          .last_pid = machine.last_pid,
          .identity = machine.identity,
          .history = machine.history,
          .cwd = process.files.cwd,
          .umask = process.files.umask,
          .ignored_signals = process.signals.ignored,
          .caught_signals = process.signals.caught};
}

World::World(const SandboxOptions& given)
    : options{.limits = given.limits,
              .env = given.env,
              .cwd = given.cwd,
              .mounts = given.mounts,
              .follow_symlinks = given.follow_symlinks,
              .real_clock = given.real_clock,
              .allow_net = given.allow_net,
              .transport = given.transport} {
  if (!options.allow_net.empty()) gateway = std::make_unique<Gateway>(*this, options);
}

World::~World() {
  const MeterScope scope(meter);
  inside.reset();
}

void World::start_shell(const Tree& tree, Nanoseconds epoch, uint64_t seed, const Identity& identity) {
  inside.emplace(meter, clock_for(options), tree, epoch, seed);
  connect();
  Vm& shell = inside->shell;
  Identity& own = inside->machine.identity;
  if (identity.user != own.user) shell.import_variable("USER", own.user = identity.user);
  if (identity.host != own.host) shell.assign(shell.slot_of("HOSTNAME"), Value(own.host = identity.host));
  import_environment();
  // An earlier shell may have removed its home, or put a file in its place.
  if (failed(shell.process.files.change_directory(kHomeDirectory))) shell.set_directory("/");
}

void World::import_environment() {
  for (const auto& [name, value] : options.env) {
    if (name.empty() || contains(name, '=') || contains(name, '\0') || contains(value, '\0')) {
      throw Error("'" + name.substr(0, name.find('\0')) +
                  "' cannot be an environment variable: a name must not be empty or hold = or NUL, nor a value NUL");
    }
    inside->shell.import_variable(name, value);
  }
}

Errno World::enter(const std::string& directory) {
  Files& files = inside->process.files;
  Errno error = contains(directory, '\0') ? Errno::Invalid : files.make_directories(directory);
  if (!failed(error) && !failed(error = files.change_directory(directory)))
    inside->shell.set_directory(*files.current_directory());
  return error;
}

void World::resume(const SavedState& saved, const Tree& tree) {
  inside.emplace(meter, clock_for(options), saved, tree);
  connect();
}

void World::connect() {
  Machine& machine = inside->machine;
  machine.tree.follow_symlinks = options.follow_symlinks;
  machine.host = added.get();
  machine.network = gateway.get();
  machine.hooked = added && (added->hooks.before_command || added->hooks.after_command);
  inside->shell.update_cautions();
}

Embedding& World::embedding() {
  if (!added) added = std::make_unique<Embedding>(*this);
  return *added;
}

void World::require_idle() const {
  if (current != nullptr) throw Error("the sandbox is in the middle of a run");
}

void World::require_copyable(std::string_view action) const {
  for (const SandboxOptions::MountPoint& point : options.mounts) {
    if (Internals::mount(point.folder).mode != MountMode::ReadWrite) continue;
    throw Error("cannot " + std::string(action) + " a sandbox that writes through to the host at " + point.path);
  }
}

World& Internals::world(const Sandbox& sandbox) {
  if (!sandbox.world_) throw Error("the sandbox has been moved");
  return *sandbox.world_;
}

World::Inside& Visit::idle(World& world) {
  world.require_idle();
  world.changed_since_frozen = true;
  return *world.inside;
}

void require(Errno error, std::string_view what, std::string_view path) {
  if (!failed(error)) return;
  const std::string shown(path.substr(0, std::min<size_t>(path.find('\0'), 300)));
  throw Error("cannot " + std::string(what) + " " + shown + ": " + std::string(describe(error)));
}

}  // namespace fuelsh
