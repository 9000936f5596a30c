// fuelsh: bash as a metered virtual machine.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace fuelsh {

inline constexpr uint64_t kNoLimit = UINT64_MAX;

// Misuse of the API, or an option that cannot be honoured. A script's own failures are never exceptions.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Each applies to one run. Passing one ends the run with a trap.
struct Limits {
  uint64_t fuel = 2'000'000'000;
  uint64_t memory = 256 << 20;
  uint64_t output = 16 << 20;
  uint64_t timeout_ns = kNoLimit;
  uint64_t depth = 1000;
  uint64_t tasks = 1024;
  uint64_t files = 100'000;
  uint64_t script = 16 << 20;  // this and the next give a syntax error instead
  uint64_t nesting = 500;
};

// A host folder that sandboxes can be shown. Threads may share it.
class HostFolder {
 public:
  // With Overlay, writes go to each sandbox's private copy; with ReadWrite, to the host at once.
  enum class Access : uint8_t { ReadOnly, Overlay, ReadWrite };

  HostFolder(const std::string& host_path, Access access);

 private:
  friend class Sandbox;
  std::shared_ptr<const class Mount> mount_;
};

struct SandboxOptions {
  struct MountPoint {
    HostFolder folder;
    std::string path;
  };

  Limits limits;
  std::vector<std::pair<std::string, std::string>> env;  // over the default; the host's is never inherited
  std::string cwd;                                       // made if it is missing
  std::vector<MountPoint> mounts;
  bool follow_symlinks = false;
  bool real_clock = false;
  std::optional<int64_t> epoch_ns;
  uint64_t seed = 0;
};

struct RunOptions {
  std::string name = "bash";  // $0
  std::vector<std::string> args;
  // The script came from a file of that name, as messages and BASH_SOURCE will say.
  bool from_file = false;
  // Take the commands from standard input, as `bash -s` does.
  bool from_stdin = false;
  // Keep going after errors, and keep the EXIT trap for `exit`, as at a prompt.
  bool interactive = false;
  bool login = false;
  std::vector<std::pair<std::string, bool>> shell_options;  // names that `set -o` or `shopt` knows
  std::optional<Limits> limits;                             // in place of the sandbox's

  std::string input;
  // Asked for more only when a command wants it; an empty answer is the end.
  std::function<std::string()> read_input;
  // Receives output for descriptors 1 and 2 as it is written, in place of the outcome. False is a write error.
  std::function<bool(int fd, std::string_view bytes)> write_output;
  bool is_terminal[3] = {};
};

struct Trap {
  struct Call {
    std::string function;
    int line = 0;  // of the call
  };

  std::string kind;
  int line = 0;
  std::string message;
  std::vector<Call> stack;
};

// Something real that the script asked for and fuelsh lacks.
struct Gap {
  int line = 0;
  std::string command;
  std::string what;
};

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
  uint64_t fuel = 0;
  uint64_t peak_memory = 0;
  std::optional<Trap> trap;
  std::vector<Gap> unsupported;
  int orphans = 0;      // background jobs that were ended with the script
  bool exited = false;  // by `exit` or a fatal error, rather than at its end
};

enum class Step : uint8_t { Done, Paused, Sleeping };

// A script under way. Dropping it unfinished cancels it.
class Run {
 public:
  Run(Run&&) noexcept;
  Run& operator=(Run&&) noexcept;
  ~Run();

  // Runs for at most this much more fuel. How a run is sliced changes neither its output nor its fuel.
  Step step(uint64_t fuel = kNoLimit);
  // When Sleeping, which only the real clock causes: how long until there is work.
  int64_t sleep_ns() const;
  void add_fuel(uint64_t fuel);
  // The one call that is safe from any thread.
  void cancel();

  uint64_t fuel() const;
  int line() const;
  // Once it is Done.
  Outcome& outcome();

 private:
  friend class Sandbox;
  explicit Run(std::unique_ptr<class RunningScript> running);
  std::unique_ptr<RunningScript> running_;
};

// A shell and its files, which last from run to run. One thread at a time may use it.
class Sandbox {
 public:
  explicit Sandbox(const SandboxOptions& options = {});

  Run start(std::string script, RunOptions options = {});
  Outcome run(std::string script, RunOptions options = {});

  // A relative path is from the working directory. Missing folders are made.
  void write_file(std::string_view path, std::string_view contents);
  void make_directory(std::string_view path);
  std::optional<std::string> read_file(std::string_view path);

 private:
  std::shared_ptr<class World> world_;
};

std::string version();
int fuel_version();
std::string disassemble(std::string_view script);

}  // namespace fuelsh
