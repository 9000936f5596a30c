// Making sandboxes, and starting runs in them.
#include "compiler/compile.h"
#include "host/api/running_script.h"
#include "host/api/snapshot/records.h"
#include "host/api/within_limits.h"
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
  while (running.step(kNoLimit) != Step::Done) running.wait();
  return std::move(running.outcome());
}

void furnish(Sandbox& sandbox, const SandboxOptions& options, const Tree& image) {
  SandboxCore& core = Internals::core(sandbox);
  const MeterScope scope(core.meter);
  const Identity identity{String(checked_name(options.user, "the user's name")),
                          String(checked_name(options.hostname, "the host's name"))};
  core.start_shell(image, options.epoch_ns.value_or(kDefaultEpoch), options.seed, identity);
  Files& files = core.guest->process.files;
  if (identity.user != Identity().user) {
    sandbox.write_file("/etc/passwd", formatted("root:x:0:0:root:/root:/bin/bash\n{}:x:{}:{}::{}:/bin/bash\n",
                                                identity.user, kUserId, kUserId, kHomeDirectory));
    sandbox.write_file("/etc/group", formatted("root:x:0:\n{}:x:{}:\n", identity.user, kUserId));
  }
  for (const SandboxOptions::MountPoint& point : options.mounts) {
    require(files.make_directories(point.path), "mount at", point.path);
    files.tree().mount(files.stat(point.path)->inode, Internals::mount(point.folder));
  }
  require(enter_cwd(core), "make the working directory", options.cwd);
  for (const auto& [path, contents] : options.files) {
    if (path.ends_with('/')) sandbox.make_directory(path);
    else sandbox.write_file(path, contents);
  }
}

}  // namespace

Sandbox::Sandbox(const SandboxOptions& options) : core_(std::make_shared<SandboxCore>(options)) {
  furnish(*this, options, Images::get().tree);
}

Sandbox Internals::sandbox(const SandboxOptions& options, const Tree& image) {
  Sandbox made = sandbox(std::make_shared<SandboxCore>(options));
  furnish(made, options, image);
  return made;
}

void Sandbox::reset_shell() {
  SandboxCore& core = Internals::core(*this);
  const Visit visit(core);
  visit.guest.process.descriptors = Descriptors();
  Kernel& kernel = visit.guest.kernel;
  const Tree tree = kernel.tree;
  const Identity identity = kernel.identity;
  core.start_shell(tree, kernel.scheduler.now(), kernel.random.next(), identity);
  enter_cwd(core);  // if a file is in its place now, the shell stays at home
}

std::string Sandbox::cwd() {
  const Visit visit(Internals::core(*this));
  return std::string(visit.guest.shell.state.directory.view());
}

Run Sandbox::start(std::string script, RunOptions options) {
  Internals::core(*this).require_idle();
  return Run(std::make_unique<RunningScript>(core_, std::move(script), nullptr, std::move(options)));
}

Run Sandbox::start(const Program& program, RunOptions options) {
  Internals::core(*this).require_idle();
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

std::string version() { return std::string(kVersion); }
int fuel_version() { return kFuelVersion; }

}  // namespace fuelsh
