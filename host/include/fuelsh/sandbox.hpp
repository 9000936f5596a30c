// Sandboxes, and the runs of scripts in them.
#pragma once

#include <fuelsh/commands.hpp>
#include <fuelsh/image.hpp>
#include <map>
#include <variant>

namespace fuelsh {

enum class Sh : uint8_t { Bash, Dash };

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
  std::string user = "user";  // an account, such as root; any other name renames the usual one
  std::string hostname = "sandbox";
  std::vector<std::string> allow_net;        // scheme, host, port and path prefix, as URLs
  std::shared_ptr<HttpTransport> transport;  // in place of libcurl
  bool as_linux = false;                     // behave as a Debian 12 container does (docs/linux.md)
  std::optional<Sh> sh;                      // which shell `sh` is: by default bash, or dash with `as_linux`
  // Each run is a turn of one shell, which keeps its background jobs and descriptors too (docs/agents.md).
  bool session = false;
  // Past the output limit, keep the start and the end, and let the script go on.
  bool truncate_output = false;
  std::optional<Image> image;  // the whole root, in place of the usual files
  NamedImages images;          // for the "image" of jobs
  // The host's paths of packs whose commands to add (docs/packs.md). They are native code, and must be trusted.
  std::vector<std::string> packs;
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
  bool merge_output = false;            // stderr goes to stdout, in write order
  bool profile = false;                 // fills Outcome::profile, and changes nothing else
  std::optional<bool> truncate_output;  // in place of the sandbox's

  // These are for a run that is stepped (docs/paused.md), and `run` ignores the first three.
  bool refuel = false;                  // an empty tank leaves it OutOfFuel, rather than trapping
  bool record = false;                  // for Run::checkpoint
  bool debug = false;                   // for breakpoints and Run::step_line
  bool timeout_while_stepping = false;  // the time between steps does not count towards the timeout
  bool replay_in_steps = false;         // `resume` gives the run at its start, and its steps replay it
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
  Paused,     // the slice is used up
  Sleeping,   // on a timer, which only the real clock causes
  Waiting,    // on an asynchronous host command, or for Run::feed
  OutOfFuel,  // with RunOptions::refuel: it goes on after Run::add_fuel
  Stopped,    // with RunOptions::debug: before a line
};

// The next line that runs; the next that is not inside a call made here; the next after this call has returned.
enum class StepTo : uint8_t { NextLine, Over, Out };

// A shell variable: a string, an indexed array or an associative one.
using VariableValue = std::variant<std::string, std::map<int64_t, std::string>, std::map<std::string, std::string>>;
using VariableValues = std::map<std::string, VariableValue>;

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
  // For waiting without polling. `wake` is called at most once between two steps, from any thread, when there is such
  // news. It must only take note, and not use the run or its calls.
  void on_wake(std::function<void()> wake);
  // How long until the run needs a step even without news, for a timer or its timeout; or kNeverDue.
  int64_t due_ns() const;
  // Raises the run's limit. False if that is too late, because it has trapped.
  bool add_fuel(uint64_t fuel);
  // From now on an empty tank is a trap.
  void stop_refuelling();

  // These three are safe from any thread.
  void cancel();
  void feed(std::string_view input);
  void close_input();

  uint64_t fuel() const;
  uint64_t fuel_left() const;

  // These look at the shell that is running, between steps or from a callback, and cost the run nothing.
  int line() const;
  std::string file() const;  // as in a StackFrame
  // Innermost first.
  std::vector<StackFrame> call_stack() const;
  // As the sandbox's. It also knows the arguments, by number or all as "@", and "#" and "?".
  std::optional<VariableValue> variable(std::string_view name) const;
  VariableValues variables() const;
  VariableValues locals() const;  // of the innermost function
  std::string cwd() const;
  // They can only be read.
  FileAccess& files() const;
  std::optional<std::string> read_file(std::string_view path) const { return files().read_file(path); }
  // The run whose callback this thread is in, until that returns.
  static const Run& current();
  // From a hook or an output callback: the whole run is Waiting until this is finished.
  static Deferral defer();

  // With RunOptions::record: all that Sandbox::resume needs, in the format of docs/paused.md.
  std::string checkpoint();

  // With RunOptions::debug (docs/debugging.md). As `step`, but it also stops there. Call it again if it has not yet.
  Step step_line(StepTo where = StepTo::NextLine, uint64_t fuel = kNoLimit);
  // Replaces those of a path in the sandbox or, for "", of the run's own script.
  void set_breakpoints(std::string_view file, const std::vector<int>& lines);
  // How many times it has come to a line, whether or not it stopped there.
  uint64_t lines_reached() const;
  // The text that a file had when it began to run.
  std::optional<std::string> source(std::string_view file) const;

  bool done() const;
  // Once it is.
  Outcome& outcome();

 private:
  friend class Sandbox;
  friend class Callback;
  Run();
  explicit Run(std::unique_ptr<class RunningScript> running);
  std::unique_ptr<RunningScript> running_;
};

// Absolute paths, in name order. A folder's ends in a slash.
struct Changes {
  std::vector<std::string> created;
  std::vector<std::string> changed;  // in its contents or its mode
  std::vector<std::string> deleted;
};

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
  // Replays a saved run up to where it was, and calls no callback meanwhile. This sandbox keeps its commands, hooks,
  // limits, mounts and network, and takes the rest from the checkpoint; if that throws, it is left as it was. `options`
  // may give limits, the stream callbacks, and more of `profile`, `refuel`, `debug` and `timeout_while_stepping`.
  Run resume(std::string_view checkpoint, RunOptions options = {});
  const Limits& limits() const;

  // Nothing if it is unset, or is worked out on each use, as RANDOM is.
  std::optional<VariableValue> variable(std::string_view name);
  // Replaces the variable, attributes and all. A read-only one is refused.
  void set_variable(std::string_view name, const VariableValue& value, bool exported = false);
  void unset_variable(std::string_view name);
  std::string cwd();
  // A new shell over the same files: variables, functions, options and the working directory start again.
  void reset_shell();
  // The same, as another user of its /etc/passwd, until the next reset.
  void reset_shell(std::string_view user);

  // Adds /usr/bin/NAME, in place of any utility of that name.
  void command(std::string_view name, Command command, CommandOptions options = {});
  void async_command(std::string_view name, AsyncCommand command, CommandOptions options = {});
  void set_hooks(Hooks hooks);

  // An independent copy, with the same commands and hooks, that shares all it has not changed. The two may be used on
  // different threads.
  Sandbox fork();
  // Starts its random numbers again, so that forks can differ in RANDOM, mktemp and /dev/urandom.
  void reseed(uint64_t seed);
  // The shell and its files, in the format of docs/snapshots.md. Host commands, hooks and options are not in it.
  std::string snapshot();
  // `options` gives the limits, the network, the clock's kind and the same mounts; the rest is the snapshot's.
  static Sandbox restore(std::string_view snapshot, const SandboxOptions& options = {});

  // How the files under `root` differ from those of `since`. Against a fork, the time follows the size of the change.
  Changes changes(const Sandbox& since, std::string_view root = "/") const;
  // The same as a patch for `git apply`, with paths from `root`. It leaves out what is in a .git folder.
  std::string diff(const Sandbox& since, std::string_view root = "/") const;
  // The files under `root` as a tar for `docker import`, without devices and fuelsh's own commands.
  std::string export_tar(std::string_view root = "/") const;
  // The same in pieces, for one of any size.
  void export_tar(const std::function<void(std::string_view piece)>& write, std::string_view root = "/") const;
  // For a language model: what a tool that runs scripts in this sandbox can do.
  std::string describe() const;

 private:
  friend struct Internals;
  explicit Sandbox(std::shared_ptr<class SandboxCore> core) : core_(std::move(core)) {}
  Run start_recording(std::string script, RunOptions options);
  void visit_files(const std::function<void(Files&)>& visit) override;

  std::shared_ptr<SandboxCore> core_;
};

}  // namespace fuelsh
