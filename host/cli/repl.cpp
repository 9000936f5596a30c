// The prompt. Each command is one run of the same sandbox, with limits of its own.
#include <poll.h>
#include <unistd.h>

#include <csignal>

#include "compiler/compile.h"
#include "host/cli/host_io.h"
#include "host/cli/line_editor.h"
#include "host/cli/streaming.h"

namespace fuelsh::cli {
namespace {

struct Interrupted {};

volatile std::sig_atomic_t interrupted = 0;

// Without SA_RESTART, so that Ctrl-C also ends a wait for input.
void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupted = 1; };
  sigaction(SIGINT, &action, nullptr);
}

void stop_if_interrupted(bool wants_input) {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  if (wants_input && interrupted == 0) poll(&input, 1, -1);
  if (interrupted != 0) throw Interrupted();
}

bool needs_more(std::string_view text) {
  const Unmetered unmetered;
  return text.ends_with("\\\n") ||
         compile(text.substr(0, text.find('\0')), Grammar::FirstLines, {.extglob = true}, Meter::kUnlimited)
             ->incomplete;
}

void say(std::string_view text) { write_fully(STDERR_FILENO, text, "standard error"); }

// Empty at the input's end. An end in the middle of a command leaves it to be a syntax error.
std::string read_command(LineEditor& editor) {
  std::string text;
  do {
    const LineEditor::Answer answer = editor.read(text.empty() ? "fuelsh$ " : "> ", text);
    if (answer == LineEditor::Answer::Interrupted) throw Interrupted();
    if (answer == LineEditor::Answer::End) {
      say(text.empty() ? "exit\n" : "\n");
      return text;
    }
  } while (needs_more(text));
  editor.remember(text);
  return text;
}

// On the left of && it neither runs the ERR trap nor trips errexit.
void set_status(Sandbox& sandbox, int status) {
  sandbox.run("(\\builtin exit " + std::to_string(status) + ") && :", {.interactive = true, .limits = Limits()});
}

}  // namespace

int run_repl(CommandLine& command) {
  if (!command.report_path.empty()) throw Error("--report needs a script");
  command.run.args = std::move(command.operands);
  command.run.from_stdin = false;
  Sandbox sandbox(command.sandbox);
  LineEditor editor;
  catch_interrupts();
  for (;;) {
    try {
      interrupted = 0;
      std::string text = read_command(editor);
      // A shell that is no longer interactive ends with its script, and runs its EXIT trap.
      command.run.interactive = !text.empty();
      const Outcome outcome = run_streaming(sandbox, std::move(text), command, &stop_if_interrupted);
      if (outcome.exited || !command.run.interactive) return outcome.status;
      if (outcome.trap) set_status(sandbox, outcome.status);
      // The arguments and options are for the first run only: the user may have changed them since.
      command.run = {};
    } catch (const Interrupted&) {
      say("\n");
      set_status(sandbox, 128 + SIGINT);
    }
  }
}

}  // namespace fuelsh::cli
