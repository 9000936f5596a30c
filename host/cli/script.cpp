// One script from the command line, with its output streamed.
#include <unistd.h>

#include <thread>

#include "host/cli/arguments.h"
#include "host/cli/host_io.h"
#include "host/cli/job.h"

namespace fuelsh::cli {
namespace {

// A few milliseconds: how long output may wait in the buffer.
constexpr uint64_t kSlice = 2'000'000;

// Joins small writes, keeping the order between stdout and stderr.
class Output {
 public:
  void write(int fd, std::string_view bytes) {
    constexpr size_t kCapacity = 32 << 10;
    if (fd != fd_ || pending_.size() + bytes.size() > kCapacity) flush();
    fd_ = fd;
    if (bytes.size() > kCapacity) write_fully(fd, bytes, name());
    else pending_ += bytes;
  }
  void flush() {
    write_fully(fd_, pending_, name());
    pending_.clear();
  }

 private:
  std::string_view name() const { return fd_ == STDOUT_FILENO ? "standard output" : "standard error"; }
  std::string pending_;
  int fd_ = STDOUT_FILENO;
};

}  // namespace

std::string take_script(CommandLine& command) {
  if (command.operands.empty()) throw Error(command.inline_script ? "-c: needs a script" : "give -c SCRIPT or a FILE");
  std::string first = std::move(command.operands.front());
  command.operands.erase(command.operands.begin());
  if (command.inline_script) return first;
  std::string text;
  const int fd = open_to_read(first);
  while (read_more(fd, text, first)) {
    if (text.size() > command.sandbox.limits.script)
      throw Error(first + ": syntax error: the script is too large (raise the limit with --max-script)");
  }
  close(fd);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);  // an editor's byte-order mark
  command.run.name = std::move(first);
  command.run.from_file = true;
  return text;
}

int run_script(CommandLine& command) {
  RunOptions& options = command.run;
  options.from_stdin = !command.inline_script && (options.from_stdin || command.operands.empty());
  if (!options.from_stdin && !command.inline_script && access(command.operands[0].c_str(), F_OK) != 0) {
    write_fully(STDERR_FILENO, "fuelsh: " + command.operands[0] + ": No such file or directory\n", "standard error");
    return 127;
  }
  std::string script = options.from_stdin ? "" : take_script(command);
  options.args = std::move(command.operands);
  if (command.inline_script && !options.args.empty()) {
    options.name = options.args.front();
    options.args.erase(options.args.begin());
  }
  Output output;
  options.write_output = [&](int fd, std::string_view bytes) { return output.write(fd, bytes), true; };
  options.read_input = [&] {
    std::string chunk;
    output.flush();
    if (!command.no_stdin) read_more(STDIN_FILENO, chunk, "standard input");
    return chunk;
  };
  for (int fd = command.no_stdin ? 1 : 0; fd < 3; ++fd) options.is_terminal[fd] = isatty(fd) != 0;
  const int report = command.report_path.empty() ? -1 : open_to_write(command.report_path);

  Sandbox sandbox(command.sandbox);
  Run run = sandbox.start(std::move(script), std::move(options));
  for (Step step = Step::Paused; step != Step::Done;) {
    step = run.step(kSlice);
    output.flush();
    if (step == Step::Sleeping) std::this_thread::sleep_for(std::chrono::nanoseconds(run.sleep_ns()));
  }
  const Outcome& outcome = run.outcome();
  if (outcome.trap) output.write(STDERR_FILENO, outcome.trap->message + '\n');
  if (command.stats) {
    output.write(STDERR_FILENO, "fuelsh: fuel " + std::to_string(outcome.fuel) + ", peak memory " +
                                    std::to_string(outcome.peak_memory) + " bytes\n");
  }
  output.flush();
  if (report >= 0) {
    std::string json = "{";
    append_outcome(json, outcome, false);
    write_fully(report, json + "}\n", command.report_path);
  }
  return outcome.status;
}

}  // namespace fuelsh::cli
