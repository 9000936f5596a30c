// What a public Sandbox is a handle to. The core is the host's side: the meter, the options, hooks and commands. Its
// Guest is all that a script can reach: a Kernel (files, tasks, the clock), a Loader (names and code) and the shell.
#pragma once

#include <deque>
#include <fuelsh/sandbox.hpp>

#include "host/api/saved_state.h"
#include "vm/vm.h"

namespace fuelsh {

class Embedding;
class FrozenState;
class Gateway;
class RunningScript;

// What every sandbox starts from. It is made on first use, and never changed or freed.
struct Images {
  static const Images& get();

  Registry registry;
  Tree tree;
  ShellImage shell;

 private:
  Images();
};

class SandboxCore {
 public:
  // It has no guest until one of the next two calls.
  explicit SandboxCore(const SandboxOptions& given);
  ~SandboxCore();
  SandboxCore(const SandboxCore&) = delete;
  SandboxCore& operator=(const SandboxCore&) = delete;

  // A new shell over these files, with the environment and directory of the options.
  void start_shell(const Tree& tree, Nanoseconds epoch, uint64_t seed, const Identity& identity);
  void resume(const SavedState& saved) { resume(saved, saved.tree); }
  void resume(const SavedState& saved, const Tree& tree);
  SavedState save() const;
  // The state as a fork shares it, which lasts while this core does and is not changed. It must be idle.
  const SavedState& freeze();
  // What it holds beyond the frozen state, which memory_shared_by_forks counts once for all.
  size_t unshared_memory() const;
  void import_environment();
  // Ends the jobs and closes the descriptors that earlier runs have left.
  void end_live_state();
  // Makes the directory if it is missing.
  Errno enter(const std::string& directory);
  // Tells the guest what the host has added.
  void connect();
  Embedding& embedding();
  void require_idle() const;
  // A copy of the sandbox could not agree with the original on what a writable mount holds.
  void require_copyable(std::string_view action) const;

  // All of it is counted, so it may be touched only inside a MeterScope of `meter`.
  struct Guest {
    Guest(Meter& meter, HostClock clock, const Tree& tree, Nanoseconds epoch, uint64_t seed);
    Guest(Meter& meter, HostClock clock, const SavedState& saved, const Tree& tree);
    ~Guest() { kernel.scheduler.end_parked_tasks(); }

    Kernel kernel;
    Loader loader;
    OwnedEnvironment no_environment;
    Process process;
    Vm shell;
  };

  Meter meter;
  SandboxOptions options;               // less those that only shape its first state
  std::shared_ptr<FrozenState> frozen;  // what the guest shares with forks
  bool changed_since_frozen = true;
  bool holds_live_state = false;                            // a session's jobs or descriptors, which no SavedState has
  bool borrows_files = false;                               // its first tree is another's, and is not counted
  size_t first_forked_size = 0;                             // for a fork, the memory that its line of forks began with
  std::shared_ptr<std::deque<std::string>> replayed_files;  // that a replay has lent the tree, in place of a mount
  std::unique_ptr<Embedding> added;
  std::unique_ptr<Gateway> gateway;  // if there is an allowlist
  std::optional<Guest> guest;
  RunningScript* current = nullptr;
};

// In this whole process.
size_t memory_shared_by_forks();

// The private parts of the public classes.
struct Internals {
  // Throws Error for one that has been moved from.
  static SandboxCore& core(const Sandbox& sandbox);
  static Sandbox sandbox(std::shared_ptr<SandboxCore> core) { return Sandbox(std::move(core)); }
  // Over a frozen tree, which must outlive it, in place of the usual one.
  static Sandbox sandbox(const SandboxOptions& options, const Tree& image);
  // For when a script ends its own shell, which must not make it another user.
  static void reset_shell_keeping_user(Sandbox sandbox);
  static const Mount& mount(const HostFolder& folder) { return *folder.mount_; }
  static const ImageContents& contents(const Image& image) { return *image.contents_; }
  static const BytecodePointer& bytecode(const Program& program) { return program.bytecode_; }
};

// Lets the host use an idle sandbox, and perhaps change it.
class Visit {
 public:
  explicit Visit(SandboxCore& core) : guest(idle(core)), scope_(core.meter) {}

  SandboxCore::Guest& guest;

 private:
  static SandboxCore::Guest& idle(SandboxCore& core);
  MeterScope scope_;
};

// variables.cpp
VariableValue host_value(const Value& value);
std::optional<VariableValue> host_variable(const Shell& shell, std::string_view name);

// Throws Error: "cannot WHAT PATH: reason".
void require(Errno error, std::string_view what, std::string_view path);

inline int64_t bounded(uint64_t limit) { return static_cast<int64_t>(std::min<uint64_t>(limit, Meter::kUnlimited)); }

}  // namespace fuelsh
