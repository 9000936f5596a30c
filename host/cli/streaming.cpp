#include "host/cli/streaming.h"

#include <unistd.h>

#include "host/cli/host_io.h"
#include "host/cli/line_end_hint.h"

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

Outcome run_streaming(Sandbox& sandbox, std::string script, const CommandLine& command,
                      FunctionRef<void(bool wants_input)> between) {
  Output output;
  RunOptions options = command.run;
  LineEndHint hint(script, options);
  options.write_output = [&](int fd, std::string_view bytes) {
    hint.see_output(bytes);
    output.write(fd, bytes);
    return true;
  };
  options.read_input = [&] {
    std::string chunk;
    if (command.no_stdin) return chunk;
    output.flush();
    between(true);
    read_more(STDIN_FILENO, chunk, "standard input");
    return chunk;
  };
  for (int fd = command.no_stdin ? 1 : 0; fd < 3; ++fd) options.is_terminal[fd] = isatty(fd) != 0;

  Run run = sandbox.start(std::move(script), std::move(options));
  for (Step step = Step::Paused; (step = run.step(kSlice)) != Step::Done;) {
    output.flush();
    if (step == Step::Sleeping) run.wait();
    between(false);
  }
  Outcome& outcome = run.outcome();
  if (outcome.trap) output.write(STDERR_FILENO, outcome.trap->message + '\n');
  if (const std::string text = hint.after(outcome); !text.empty()) output.write(STDERR_FILENO, text);
  if (command.stats) {
    output.write(STDERR_FILENO, "fuelsh: fuel " + std::to_string(outcome.fuel) + ", peak memory " +
                                    std::to_string(outcome.peak_memory) + " bytes\n");
  }
  output.flush();
  return std::move(outcome);
}

}  // namespace fuelsh::cli
