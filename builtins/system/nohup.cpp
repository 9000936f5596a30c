#include "builtins/system/wrapper.h"

namespace fuelsh {
namespace {

bool on_terminal(const Process& process, int fd) {
  return process.descriptors[fd] != nullptr && process.descriptors[fd]->is_terminal();
}

String failed_to_run_plainly(const Process& /*child*/, std::string_view name) {
  return "failed to run command " + in_shell_quotes(name);
}

Status run_nohup(Process& process, Operands command) {
  if (process.getenv("POSIXLY_CORRECT")) process.failure_status = kNotFound;
  if (command.empty()) return usage_error(process, "missing operand");
  const bool drops_input = on_terminal(process, 0);
  if (drops_input) process.descriptors.set(0, stream_of({}));
  if (on_terminal(process, 1)) {
    const Result<Ref<Stream>> log = process.open("nohup.out", Open::Append, 0600);
    if (!log) return process.fail("failed to open 'nohup.out': {}", describe(log.error()));
    process.warn("{}appending output to 'nohup.out'", drops_input ? "ignoring input and " : "");
    process.descriptors.set(1, *log);
  }
  if (on_terminal(process, 2)) process.descriptors.set(2, Ref(process.descriptors[1]));
  process.signals.ignored |= signal_bit(kSigHup);
  return replace_with_command(process, command, failed_to_run_plainly);
}

}  // namespace

extern constexpr Utility kNohup =
    utility<run_nohup>("nohup", "COMMAND [ARG]...", "run a command that ignores HUP", kWrapperTraits);

}  // namespace fuelsh
