#include "builtins/support/utility.h"
#include "runtime/process/spawn.h"

namespace fuelsh {
namespace {

struct SetsidOptions {
  bool take_terminal = false;
  bool fork = false;
  bool wait = false;
};

constexpr Option<SetsidOptions> kSetsidOptions[] = {
    {'c', "ctty", &SetsidOptions::take_terminal, "take the terminal; this fails, as there is none"},
    {'f', "fork", &SetsidOptions::fork, "always run the command in a child"},
    {'w', "wait", &SetsidOptions::wait, "wait for that child, and give its status"},
};

String failed_to_execute(const Process& /*process*/, std::string_view name) {
  return formatted("failed to execute {}", name);
}

void lead_session(Process& process) { process.signals.group = process.signals.session = process.pid(); }

Status run_setsid(Process& process, const SetsidOptions& options, Operands command) {
  if (command.empty()) return usage_error(process, "no command specified");
  if (options.take_terminal)
    return process.fail("failed to set the controlling terminal: Inappropriate ioctl for device");
  // The leader of a process group cannot start a session.
  if (!options.fork && process.signals.group != process.pid()) {
    lead_session(process);
    return replace_with_command(process, command, failed_to_execute);
  }
  const Spawned child = start_command(process, command, [](Process& own) { lead_session(own); }, failed_to_execute);
  if (!options.wait) return 0;
  process.scheduler().join(*child.task);
  if (child.task->killed_by == 0) return child.task->status();
  process.warn("child {} did not exit normally", child.pid);
  return child.task->killed_by;
}

}  // namespace

extern constexpr Utility kSetsid =
    utility<run_setsid, kSetsidOptions>("setsid", "COMMAND [ARG]...", "run a command in a new session",
                                        {.compatible = "util-linux 2.38", .options_first = true});

}  // namespace fuelsh
