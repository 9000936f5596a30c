#include <thread>

#include "compiler/compile.h"
#include "host/api/running_script.h"
#include "runtime/base/version.h"
#include "runtime/process/image.h"

namespace fuelsh {
namespace {

void require(Errno error, std::string_view what, std::string_view path) {
  if (failed(error))
    throw Error(std::string(formatted("cannot {} {}: {}", what, path.substr(0, 300), describe(error))));
}

}  // namespace

Sandbox::Sandbox(const SandboxOptions& options) : world_(std::make_shared<World>(options)) {
  const MeterScope scope(world_->meter);
  Vm& shell = world_->inside->shell;
  Files& files = shell.process.files;
  require(files.change_directory(kHomeDirectory), "enter", kHomeDirectory);
  for (const SandboxOptions::MountPoint& point : options.mounts) {
    require(files.make_directories(point.path), "mount at", point.path);
    world_->mounts.push_back(point.folder.mount_);
    files.tree().mount(files.stat(point.path)->inode, *point.folder.mount_);
  }
  for (const auto& [name, value] : options.env) {
    if (name.empty() || contains(name, '=') || contains(name, '\0') || contains(value, '\0')) {
      throw Error("'" + name.substr(0, name.find('\0')) +
                  "' cannot be an environment variable: a name must not be empty or hold = or NUL, nor a value NUL");
    }
    shell.import_variable(name, value);
  }
  if (options.cwd.empty() || options.cwd == kHomeDirectory) return;
  require(files.make_directories(options.cwd), "make the working directory", options.cwd);
  require(files.change_directory(options.cwd), "enter", options.cwd);
  shell.set_directory(*files.current_directory());
}

Run Sandbox::start(std::string script, RunOptions options) {
  world_->require_idle();
  return Run(std::make_unique<RunningScript>(world_, std::move(script), std::move(options)));
}

Outcome Sandbox::run(std::string script, RunOptions options) {
  world_->require_idle();
  RunningScript running(world_, std::move(script), std::move(options));
  while (running.step(kNoLimit) != Step::Done)
    std::this_thread::sleep_for(std::chrono::nanoseconds(running.sleep_ns()));
  return std::move(running.outcome());
}

void Sandbox::write_file(std::string_view path, std::string_view contents) {
  world_->require_idle();
  const MeterScope scope(world_->meter);
  Files& files = world_->inside->process.files;
  const Bytes bytes(contents);
  Errno error = contains(path, '\0') ? Errno::Invalid : files.write_file(path, bytes);
  if (error == Errno::NotFound && !failed(error = files.make_directories(directory_name(path))))
    error = files.write_file(path, bytes);
  require(error, "write", path);
}

void Sandbox::make_directory(std::string_view path) {
  world_->require_idle();
  const MeterScope scope(world_->meter);
  require(contains(path, '\0') ? Errno::Invalid : world_->inside->process.files.make_directories(path),
          "make the folder", path);
}

std::optional<std::string> Sandbox::read_file(std::string_view path) {
  world_->require_idle();
  const MeterScope scope(world_->meter);
  const Result<Bytes> contents = world_->inside->process.files.read_file(path);
  return contents ? std::optional(std::string(contents->view())) : std::nullopt;
}

std::string version() { return std::string(kVersion); }
int fuel_version() { return kFuelVersion; }

std::string disassemble(std::string_view script) {
  const Unmetered unmetered;
  return std::string(disassemble(*compile(script, Grammar::Script, {.extglob = true}, Meter::kUnlimited)));
}

}  // namespace fuelsh
