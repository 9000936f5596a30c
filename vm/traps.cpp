// Where a command meets the traps: before it runs, when it fails, and when it ends the shell.
#include "vm/ops.h"

namespace fuelsh {

// The trap runs before anything is unwound, so it sees the locals and redirections of where the script stopped.
void Vm::exit(Status status) {
  flow = Flow::None;
  state.last.status = static_cast<int16_t>(status & 255);
  word.reset();  // an error or a signal may have come in the middle of one
  if (is_dash() && state.traps.is_active(kExitTrap)) uncover_descriptors();
  trap_runner.run(kExitTrap);
  state.traps.deactivate(trap_bit(kExitTrap));
  flow = Flow::Exit;
}

void op_CheckStatus(Vm& vm, Frame& frame, const Instruction& /*in*/) {
  if (vm.status() == 0 || frame.called_in_test) return;
  vm.trap_runner.run(kErrorTrap);
  if (vm.flow == Flow::None && vm.option(ShellOption::ErrExit)) vm.exit(vm.status());
}

void Vm::before_command(Frame& running) {
  if (option(ShellOption::NoExec) && !state.interactive) {
    state.last.status = 0;
    flow = Flow::SkipLine;
    return;
  }
  if (!trap_runner.allows_command()) {
    if (running.recovery() != nullptr || running.site()->length > 0) flow = Flow::SkipCommand;
    else
      process.kernel().note_unsupported("extdebug",
                                        "skipping a pipeline's stage, a job or a round of a loop (L-SHELL-005)");
  }
  const Bytecode::Site* site = tracing() && flow == Flow::None ? running.site() : nullptr;
  if (site == nullptr || site->trace.size == 0 || is_dash()) return;
  const std::string_view text = running.unit.program->text(site->trace);
  tracer.line(site->arithmetic ? formatted("(( {} ))", text) : String(text));
}

}  // namespace fuelsh
