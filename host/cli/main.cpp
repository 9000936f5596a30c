#include <unistd.h>

#include "host/cli/arguments.h"
#include "host/cli/host_io.h"
#include "runtime/base/meter.h"

namespace {

using namespace fuelsh;

constexpr int kUsageError = 2;

int print(std::string_view text) {
  cli::write_fully(STDOUT_FILENO, text, "standard output");
  return 0;
}

int perform(cli::CommandLine command) {
  switch (command.action) {
    case cli::Action::Script: return cli::run_script(command);
    case cli::Action::Batch: return cli::run_batch(command);
    case cli::Action::Serve: return cli::run_serve(command);
    case cli::Action::Mcp: return cli::run_mcp(command);
    case cli::Action::Analyze: return cli::run_analyze(command);
    case cli::Action::Profile: return cli::run_profile(command);
    case cli::Action::Debug: return cli::run_debug(command);
    case cli::Action::Bench: return cli::run_bench(command);
    case cli::Action::Verify: return cli::run_verify(command);
    case cli::Action::Builtins: return cli::list_builtins(command);
    case cli::Action::Disassemble: return print(disassemble(cli::take_script(command), command.sandbox.limits));
    case cli::Action::Help: return print(cli::help_text());
    case cli::Action::Version: break;
  }
  return print("fuelsh " + version() + " (fuel version " + std::to_string(fuel_version()) +
               "), compatible with bash 5.2\n");
}

}  // namespace

int main(int count, char** words) {
  try {
    const int status = perform(cli::parse_command_line({words + 1, words + count}));
#if !defined(FUELSH_SYSTEM_HEAP) && !defined(FUELSH_TRAINING)  // sanitizers and profiles report at exit
    // Everything is written. The libraries' tidying at exit would only take time.
    _exit(status);
#endif
    return status;
  } catch (const std::exception& error) {
    cli::report_failure(error);
  } catch (const Trapped&) {  // outside a run, the only limit is the host's memory
    cli::report_failure(std::bad_alloc());
  }
  return kUsageError;
}
