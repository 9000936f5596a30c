// Sandboxes, and the runs of scripts in them.
#pragma once

#include <fuelsh/commands.hpp>
#include <map>
#include <variant>

namespace fuelsh {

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
  std::vector<std::pair<std::string, std::string>> files;  // paths and contents; a path that ends in / is a folder
  std::string user = "user";
  std::string hostname = "sandbox";
  std::vector<std::string> allow_net;        // scheme, host, port and path prefix, as URLs
  std::shared_ptr<HttpTransport> transport;  // in place of libcurl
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
  // More input may come from Run::feed, and a command that wants it leaves the run Waiting.
  bool input_stays_open = false;
  bool merge_output = false;  // stderr goes to stdout, in write order
  bool profile = false;       // fills Outcome::profile, and changes nothing else
};

// A script compiled once, for any number of sandboxes and threads. A run costs the same fuel as one of its text.
class FUELSH_EXPORT Program {
 public:
  // A syntax error is not thrown: as in bash, the commands before it run.
  explicit Program(std::string_view script, const Limits& limits = {});

  std::string_view source() const;
  bool has_syntax_error() const;

 private:
  friend struct Internals;
  std::shared_ptr<const struct Bytecode> bytecode_;
};

enum class Step : uint8_t {
  Done,
  Paused,    // the slice is used up
  Sleeping,  // on a timer, which only the real clock causes
  Waiting,   // on an asynchronous host command, or for Run::feed
};

// A script under way. Dropping it unfinished cancels it.
class FUELSH_EXPORT Run {
 public:
  Run(Run&&) noexcept;
  Run& operator=(Run&&) noexcept;
  ~Run();

  // Runs for at most this much more fuel. How a run is sliced changes neither its output nor its fuel.
  Step step(uint64_t fuel = kNoLimit);
  // When Sleeping or Waiting: the longest that the host should leave before the next step.
  int64_t sleep_ns() const;
  // Blocks for that long, or until a host command finishes, input is fed or the run is cancelled.
  void wait();
  // Raises the run's limit.
  void add_fuel(uint64_t fuel);

  // These three are safe from any thread.
  void cancel();
  void feed(std::string_view input);
  void close_input();

  uint64_t fuel() const;
  int line() const;
  // Innermost first.
  std::vector<StackFrame> call_stack() const;
  // Once it is Done.
  Outcome& outcome();

 private:
  friend class Sandbox;
  explicit Run(std::unique_ptr<class RunningScript> running);
  std::unique_ptr<RunningScript> running_;
};

// A shell variable: a string, an indexed array or an associative one.
using VariableValue = std::variant<std::string, std::map<int64_t, std::string>, std::map<std::string, std::string>>;

// A shell and its files, which last from run to run. One thread at a time may use it, and only between runs.
class FUELSH_EXPORT Sandbox final : public FileAccess {
 public:
  explicit Sandbox(const SandboxOptions& options = {});
  Sandbox(Sandbox&&) = default;
  Sandbox& operator=(Sandbox&&) = default;

  Run start(std::string script, RunOptions options = {});
  Run start(const Program& program, RunOptions options = {});
  Outcome run(std::string script, RunOptions options = {});
  Outcome run(const Program& program, RunOptions options = {});

  // Nothing if it is unset, or is worked out on each use, as RANDOM is.
  std::optional<VariableValue> variable(std::string_view name);
  // Replaces the variable, attributes and all. A read-only one is refused.
  void set_variable(std::string_view name, const VariableValue& value, bool exported = false);
  void unset_variable(std::string_view name);
  std::string cwd();
  // A new shell over the same files: variables, functions, options and the working directory start again.
  void reset_shell();

  // Adds /usr/bin/NAME, in place of any utility of that name.
  void command(std::string_view name, Command command, CommandOptions options = {});
  void async_command(std::string_view name, AsyncCommand command, CommandOptions options = {});
  void set_hooks(Hooks hooks);

  // An independent copy, with the same commands and hooks, that shares all it has not changed. The two may be used on
  // different threads.
  Sandbox fork();
  // The shell and its files, in the format of docs/snapshots.md. Host commands, hooks and options are not in it.
  std::string snapshot();
  // `options` gives the limits, the network, the clock's kind and the same mounts; the rest is the snapshot's.
  static Sandbox restore(std::string_view snapshot, const SandboxOptions& options = {});

 private:
  friend struct Internals;
  explicit Sandbox(std::shared_ptr<class SandboxCore> core) : core_(std::move(core)) {}
  void visit_files(const std::function<void(Files&)>& visit) override;

  std::shared_ptr<SandboxCore> core_;
};

}  // namespace fuelsh
