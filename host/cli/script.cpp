// One script from the command line, with its output streamed.
#include <unistd.h>

#include "host/api/json.h"
#include "host/batch/job.h"
#include "host/cli/arguments.h"
#include "host/cli/host_io.h"
#include "host/cli/streaming.h"
#include "runtime/base/stack_pool.h"

namespace fuelsh::cli {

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

void take_arguments(CommandLine& command) {
  RunOptions& options = command.run;
  options.args = std::move(command.operands);
  if (command.inline_script && !options.args.empty()) {
    options.name = options.args.front();
    options.args.erase(options.args.begin());
  }
}

int run_script(CommandLine& command) {
  RunOptions& options = command.run;
  options.from_stdin = !command.inline_script && (options.from_stdin || command.operands.empty());
  if (options.interactive && !options.from_stdin) throw Error("-i: takes its commands from standard input");
  if (options.from_stdin && (options.interactive || (isatty(STDIN_FILENO) != 0 && !command.no_stdin)))
    return run_repl(command);
  if (!options.from_stdin && !command.inline_script && access(command.operands[0].c_str(), F_OK) != 0) {
    write_fully(STDERR_FILENO, "fuelsh: " + command.operands[0] + ": No such file or directory\n", "standard error");
    return 127;
  }
  std::string script = options.from_stdin ? "" : take_script(command);
  take_arguments(command);
  const std::string_view hint = line_end_hint(script);
  const int report = command.report_path.empty() ? -1 : open_to_write(command.report_path);

  Stack::expect_one_run();
  Sandbox sandbox(command.sandbox);
  const Outcome outcome = run_streaming(sandbox, std::move(script), command, [](bool /*wants_input*/) {});
  if (report >= 0) {
    std::string json = "{";
    append_outcome(json, outcome, false);
    if (!hint.empty()) append_json_string(json += ", \"hint\": ", hint);
    write_fully(report, json + "}\n", command.report_path);
    confirm_written(report, command.report_path);
  }
  return outcome.status;
}

}  // namespace fuelsh::cli
