// Making sandboxes, and starting runs in them.
#include "compiler/compile.h"
#include "host/api/image_contents.h"
#include "host/api/login.h"
#include "host/api/packs.h"
#include "host/api/running_script.h"
#include "host/api/snapshot/records.h"
#include "host/api/within_limits.h"
#include "runtime/base/override.h"
#include "runtime/base/version.h"
#include "runtime/process/image.h"

namespace fuelsh {
namespace {

std::string_view checked_name(const std::string& name, const char* what) {
  if (!snapshot::is_account_name(name))
    throw Error(std::string(what) + " must be 1 to 255 letters, digits, dots, hyphens and underscores");
  return name;
}

// For a new shell, which is at home.
Errno enter_cwd(SandboxCore& core) {
  const std::string& directory = core.options.cwd;
  return directory.empty() || directory == kHomeDirectory ? Errno::Ok : core.enter(directory);
}

Outcome finish(RunningScript& running) {
  while (running.step(kNoLimit) != Step::Done) running.wait(kNever);
  return std::move(running.outcome());
}

void furnish(Sandbox& sandbox, const SandboxOptions& options, const Tree& image) {
  SandboxCore& core = Internals::core(sandbox);
  const MeterScope scope(core.meter);
  checked_name(options.user, "the user's name");
  const Identity identity{.host = String(checked_name(options.hostname, "the host's name"))};
  core.start_shell(image, options.epoch_ns.value_or(kDefaultEpoch), options.seed, identity);
  Files& files = core.guest->process.files;
  const Override hosts(files.acts_for_host, true);
  core.borrows_files = &image != (options.as_linux ? &linux_tree() : &Images::get().tree);
  const bool has_own_accounts = core.borrows_files && (options.as_linux || options.image);
  if (has_own_accounts || options.user != std::string_view(identity.user)) install_user(core);
  if (options.as_linux && (options.image || identity.host != Identity().host))
    files.write_file("/etc/hostname", Bytes(identity.host + '\n'));
  for (const SandboxOptions::MountPoint& point : options.mounts) {
    require(files.make_directories(point.path), "mount at", point.path);
    files.tree().mount(files.stat(point.path)->inode, Internals::mount(point.folder));
  }
  add_packs(sandbox, options);
  require(enter_cwd(core), "make the working directory", options.cwd);
  for (const auto& [path, contents] : options.files) {
    if (path.ends_with('/')) sandbox.make_directory(path);
    else sandbox.write_file(path, contents);
  }
  for (const auto& [path, contents] : options.files) heed_given_file(core, path, options.user);
}

// Without `user`, it is the sandbox's own, as it was made.
void restart_shell(SandboxCore& core, const std::optional<UserEntry>& user) {
  core.end_live_state();
  Kernel& kernel = core.guest->kernel;
  const Tree tree = kernel.tree;
  const Identity identity = kernel.identity;
  const Nanoseconds boot = kernel.scheduler.timeline.boot;
  core.start_shell(tree, kernel.scheduler.now(), kernel.random.next(), identity);
  core.guest->kernel.scheduler.timeline.boot = boot;
  if (user) log_in(core, *user);
  enter_cwd(core);  // if a file is in its place now, the shell stays at home
}

}  // namespace

Sandbox::Sandbox(const SandboxOptions& options) : core_(std::make_shared<SandboxCore>(options)) {
  furnish(*this, options, starting_tree(options));
}

Sandbox Internals::sandbox(const SandboxOptions& options, const Tree& image) {
  Sandbox made = sandbox(std::make_shared<SandboxCore>(options));
  furnish(made, options, image);
  return made;
}

void Sandbox::reset_shell() {
  SandboxCore& core = Internals::core(*this);
  const SandboxOptions& options = core.options;
  const Visit visit(core);
  const bool is_usual = options.user == std::string_view(visit.guest.kernel.identity.user) && !options.image;
  restart_shell(core, is_usual && !options.as_linux ? std::nullopt : std::optional(account_named(core, options.user)));
}

void Internals::reset_shell_keeping_user(Sandbox sandbox) {
  SandboxCore& own = core(sandbox);
  const Credentials& who = own.guest->process.files.who;
  if (who.user == own.guest->kernel.tree.given_owner) return sandbox.reset_shell();
  const Visit visit(own);
  const UserEntry nameless{.id = who.user, .group = who.group};
  restart_shell(own, user_with_id(visit.guest.process, who.user).value_or(nameless));
}

void Sandbox::reset_shell(std::string_view user) {
  SandboxCore& core = Internals::core(*this);
  const Visit visit(core);
  restart_shell(core, account_named(core, user));
}

const Limits& Sandbox::limits() const { return Internals::core(*this).options.limits; }

std::string Sandbox::cwd() {
  const Visit visit(Internals::core(*this));
  return std::string(visit.guest.shell.state.directory.view());
}

Run Sandbox::start(std::string script, RunOptions options) {
  Internals::core(*this).require_idle();
  if (options.record) return start_recording(std::move(script), std::move(options));
  return Run(std::make_unique<RunningScript>(core_, std::move(script), nullptr, std::move(options)));
}

Run Sandbox::start(const Program& program, RunOptions options) {
  Internals::core(*this).require_idle();
  if (options.record) return start_recording(std::string(program.source()), std::move(options));
  return Run(std::make_unique<RunningScript>(core_, "", Internals::bytecode(program), std::move(options)));
}

Outcome Sandbox::run(std::string script, RunOptions options) {
  Internals::core(*this).require_idle();
  RunningScript running(core_, std::move(script), nullptr, std::move(options));
  return finish(running);
}

Outcome Sandbox::run(const Program& program, RunOptions options) {
  Internals::core(*this).require_idle();
  RunningScript running(core_, "", Internals::bytecode(program), std::move(options));
  return finish(running);
}

Program::Program(std::string_view script, const Limits& limits) {
  within_limits(script, limits, [&](std::string_view text) {
    bytecode_ = compile(text, Grammar::Script, {.max_nesting = bounded(limits.nesting)}, bounded(limits.fuel));
  });
}

std::string_view Program::source() const { return bytecode_->source; }
bool Program::has_syntax_error() const { return bytecode_->has_syntax_error; }

std::string version() { return release_version(); }
int fuel_version() { return kFuelVersion; }

}  // namespace fuelsh
