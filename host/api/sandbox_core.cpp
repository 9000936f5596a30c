#include "host/api/sandbox_core.h"

#include <ctime>

#include "builtins/commands.h"
#include "host/api/embedding.h"
#include "host/net/gateway.h"
#include "runtime/base/freezer.h"
#include "runtime/base/override.h"
#include "runtime/base/platform.h"
#include "runtime/process/image.h"

namespace fuelsh {
namespace {

template <clockid_t Clock>
Nanoseconds read_clock() {
  const timespec time = platform::read_clock(Clock);
  return time.tv_sec * kSecond + time.tv_nsec;
}

HostClock clock_for(const SandboxOptions& options) {
  return {read_clock<CLOCK_MONOTONIC>, options.real_clock ? read_clock<CLOCK_REALTIME> : nullptr};
}

void make_image(Tree& tree, const Registry& registry, Tree::Source whole) {
  populate_image(tree, registry, whole);
  Freezer freezer(Freezer::Term::Forever);
  tree.freeze(freezer);
}

const Tree& whole_tree() {
  static const Tree* const whole = [] {
    const Unmetered unmetered;
    auto tree = std::make_unique<Tree>();
    make_image(*tree, Images::get().registry, nullptr);
    return tree.release();
  }();
  return *whole;
}

}  // namespace

Images::Images() : registry(all_builtins(), all_utilities()), shell(registry) {
  make_image(tree, registry, whole_tree);
}

const Images& Images::get() {
  static const Images* const images = [] {
    const Unmetered unmetered;
    return new Images;
  }();
  return *images;
}

SandboxCore::Guest::Guest(Meter& meter, HostClock clock, const Tree& tree, Nanoseconds epoch, uint64_t seed)
    : kernel(meter, Images::get().registry, tree, clock, epoch, seed),
      loader(Images::get().shell, kernel),
      process(kernel, no_environment),
      shell(loader, process, *Images::get().shell.fresh) {}

SandboxCore::Guest::Guest(Meter& meter, HostClock clock, const SavedState& saved, const Tree& tree)
    : kernel(meter, Images::get().registry, tree, clock, 0, 0),
      loader(Images::get().shell, kernel, &saved.names),
      process(kernel, no_environment),
      shell(loader, process, saved.shell) {
  kernel.scheduler.timeline = saved.timeline;
  kernel.random = Random(saved.random);
  kernel.last_pid = saved.last_pid;
  kernel.identity = saved.identity;
  kernel.history = saved.history;
  process.files.cwd = saved.cwd;
  process.files.umask = saved.umask;
  process.files.who = saved.who;
  process.signals.renumber(saved.shell.shell_pid);
  process.signals.ignored = saved.ignored_signals;
  process.signals.caught = saved.caught_signals;
  process.limits = saved.resource_limits;
}

SavedState SandboxCore::save() const {
  const Kernel& kernel = guest->kernel;
  const Process& process = guest->process;
  return {.tree = kernel.tree,
          .names = guest->loader.names,
          .shell = guest->shell.state,
          .timeline = kernel.scheduler.timeline,
          .random = kernel.random.state(),
          .last_pid = kernel.last_pid,
          .identity = kernel.identity,
          .history = kernel.history,
          .cwd = process.files.cwd,
          .umask = process.files.umask,
          .who = process.files.who,
          .ignored_signals = process.signals.ignored,
          .caught_signals = process.signals.caught,
          .resource_limits = process.limits};
}

SandboxCore::SandboxCore(const SandboxOptions& given)
    : options{.limits = given.limits,
              .env = given.env,
              .cwd = given.cwd,
              .mounts = given.mounts,
              .follow_symlinks = given.follow_symlinks,
              .real_clock = given.real_clock,
              .user = given.user,
              .allow_net = given.allow_net,
              .transport = given.transport,
              .as_linux = given.as_linux,
              .sh = given.sh,
              .session = given.session,
              .truncate_output = given.truncate_output,
              .image = given.image} {
  if (!options.allow_net.empty()) gateway = std::make_unique<Gateway>(*this, options);
}

SandboxCore::~SandboxCore() {
  const MeterScope scope(meter);
  guest.reset();
}

void SandboxCore::start_shell(const Tree& tree, Nanoseconds epoch, uint64_t seed, const Identity& identity) {
  guest.emplace(meter, clock_for(options), tree, epoch, seed);
  connect();
  Vm& shell = guest->shell;
  Identity& own = guest->kernel.identity;
  if (identity.user != own.user) shell.import_variable("USER", own.user = identity.user);
  if (identity.host != own.host) shell.assign(shell.slot_of("HOSTNAME"), Value(own.host = identity.host));
  import_environment();
  const Override hosts(shell.process.files.acts_for_host, true);
  // An earlier shell may have removed its home, or put a file in its place.
  if (failed(shell.process.files.change_directory(kHomeDirectory))) shell.set_directory("/");
}

void SandboxCore::import_environment() {
  for (const auto& [name, value] : options.env) {
    if (name.empty() || contains(name, '=') || contains(name, '\0') || contains(value, '\0')) {
      throw Error("'" + name.substr(0, name.find('\0')) +
                  "' cannot be an environment variable: a name must not be empty or hold = or NUL, nor a value NUL");
    }
    guest->shell.import_variable(name, value);
  }
}

Errno SandboxCore::enter(const std::string& directory) {
  Files& files = guest->process.files;
  const Override hosts(files.acts_for_host, true);
  Errno error = contains(directory, '\0') ? Errno::Invalid : files.make_directories(directory);
  if (!failed(error) && !failed(error = files.change_directory(directory)))
    guest->shell.set_directory(*files.current_directory());
  return error;
}

void SandboxCore::resume(const SavedState& saved, const Tree& tree) {
  guest.emplace(meter, clock_for(options), saved, tree);
  connect();
}

void SandboxCore::connect() {
  Kernel& kernel = guest->kernel;
  kernel.tree.follow_symlinks = options.follow_symlinks || options.as_linux;
  kernel.as_linux = kernel.tree.enforces_modes = options.as_linux;
  kernel.sh =
      options.sh.value_or(options.as_linux ? Sh::Dash : Sh::Bash) == Sh::Dash ? ShellKind::Dash : ShellKind::Bash;
  kernel.host = added.get();
  kernel.network = gateway.get();
  kernel.has_hooks = added && (added->hooks.before_command || added->hooks.after_command || added->replays_hooks);
  guest->shell.update_cautions();
}

void SandboxCore::end_live_state() {
  guest->kernel.scheduler.end_parked_tasks();
  guest->process.descriptors = Descriptors();
  holds_live_state = false;
}

Embedding& SandboxCore::embedding() {
  if (!added) added = std::make_unique<Embedding>(*this);
  return *added;
}

void SandboxCore::require_idle() const {
  if (current != nullptr) throw Error("the sandbox is in the middle of a run");
}

void SandboxCore::require_copyable(std::string_view action) const {
  for (const SandboxOptions::MountPoint& point : options.mounts) {
    if (Internals::mount(point.folder).mode != MountMode::ReadWrite) continue;
    throw Error("cannot " + std::string(action) + " a sandbox that writes through to the host at " + point.path);
  }
}

SandboxCore& Internals::core(const Sandbox& sandbox) {
  if (!sandbox.core_) throw Error("the sandbox has been moved");
  return *sandbox.core_;
}

SandboxCore::Guest& Visit::idle(SandboxCore& core) {
  core.require_idle();
  core.changed_since_frozen = true;
  return *core.guest;
}

void require(Errno error, std::string_view what, std::string_view path) {
  if (!failed(error)) return;
  const std::string shown(path.substr(0, std::min<size_t>(path.find('\0'), 300)));
  throw Error("cannot " + std::string(what) + " " + shown + ": " + std::string(describe(error)));
}

}  // namespace fuelsh
