// fuelsh profile. Standard output is for the profile, so all that the script writes goes to standard error.
#include <sys/stat.h>
#include <unistd.h>

#include "host/cli/arguments.h"
#include "host/cli/host_io.h"
#include "host/cli/line_end_hint.h"
#include "host/profile/display.h"

namespace fuelsh::cli {
namespace {

// A terminal gets whole lines of plain text, so that the script cannot hide or redraw the profile that follows.
class ScriptOutput {
 public:
  void write(std::string_view bytes) {
    constexpr size_t kCapacity = 32 << 10;
    pending_ += bytes;
    if (pending_.size() > kCapacity || (to_terminal_ && bytes.ends_with('\n'))) flush();
  }

  void flush() {
    write_fully(STDERR_FILENO, to_terminal_ ? printable_lines(pending_) : pending_, "standard error");
    if (!pending_.empty()) in_line_ = !pending_.ends_with('\n');
    pending_.clear();
  }

  void finish() {
    flush();
    if (to_terminal_ && in_line_) write("\n");
  }

 private:
  static std::string printable_lines(std::string_view text) {
    std::string shown;
    for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1))
      shown += printable(text.substr(0, end)) + '\n';
    return shown + printable(text);
  }

  const bool to_terminal_ = isatty(STDERR_FILENO) != 0;
  bool in_line_ = false;
  std::string pending_;
};

bool is_same_file(const std::string& one, const std::string& other) {
  struct stat first{};
  struct stat second{};
  return stat(one.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

}  // namespace

int run_profile(CommandLine& command) {
  RunOptions& options = command.run;
  if (options.from_stdin || options.interactive) throw Error("profile: give -c SCRIPT or a FILE, rather than -s or -i");
  std::string script = take_script(command);
  take_arguments(command);
  if (const std::string& option = command.late_shell_option; !option.empty())
    note(option + " is taken as fuelsh's own option; to pass it to the script, put -- before it");
  LineEndHint hint(script, options);
  Sandbox sandbox(command.sandbox);
  const std::string& graph_path = command.flame_graph_path;
  if (options.from_file && is_same_file(graph_path, options.name))
    throw Error("--flamegraph: " + graph_path + " is the script");
  if (options.from_file && is_same_file(command.lcov_path, options.name))
    throw Error("--lcov: " + command.lcov_path + " is the script");
  if (!command.lcov_path.empty()) close(open_to_write(command.lcov_path));  // so that a bad path fails before the run
  const int graph = graph_path.empty() ? -1 : open_to_write(graph_path);

  ScriptOutput output;
  options.profile = true;
  options.write_output = [&](int /*fd*/, std::string_view bytes) {
    hint.see_output(bytes);
    output.write(bytes);
    return true;
  };
  options.read_input = [&] {
    output.flush();
    std::string chunk;
    if (!command.no_stdin) read_more(STDIN_FILENO, chunk, "standard input");
    return chunk;
  };
  const Outcome outcome = sandbox.run(std::move(script), options);
  output.write(hint.after(outcome));
  output.finish();

  const Profile& profile = *outcome.profile;
  if (graph >= 0) {
    write_fully(graph, flame_graph(profile), graph_path);
    confirm_written(graph, graph_path);
  }
  if (!command.lcov_path.empty()) {
    const std::string own_path = "(script)";
    Coverage coverage;
    coverage.add(profile, own_path);
    write_coverage(command, coverage, options.from_file ? own_path : "");
  }
  write_fully(STDOUT_FILENO, command.json ? to_json(profile) + '\n' : annotated_source(profile), "standard output");
  return outcome.status;
}

}  // namespace fuelsh::cli
