#include "vm/trap_runner.h"

#include "runtime/base/override.h"
#include "vm/vm.h"

namespace fuelsh {
namespace {

// The DEBUG trap does not set itself off, so its own commands may take their fast paths.
class InDebugTrap {
 public:
  explicit InDebugTrap(Shell& shell) : shell_(shell) { set(true); }
  ~InDebugTrap() { set(false); }
  InDebugTrap(const InDebugTrap&) = delete;
  InDebugTrap& operator=(const InDebugTrap&) = delete;

 private:
  void set(bool running) {
    shell_.state.in_debug_trap = running;
    shell_.update_trap_caution();
  }

  Shell& shell_;
};

}  // namespace

Status TrapRunner::run(int condition, std::optional<int> line) {
  ShellState& state = vm_.state;
  const TrapSet bit = trap_bit(condition);
  const bool is_signal = bit == 0;
  const Value* found =
      is_signal || (state.traps.active() & ~running_ & bit) != 0 ? state.traps.find(condition) : nullptr;
  if (found == nullptr) return 0;
  Value action = *found;
  charge(price::kFunction);
  const DepthGuard depth(vm_.process.scheduler());
  const Override running(running_, static_cast<TrapSet>(running_ | bit));
  CommandPlace failed = std::exchange(failed_command_, {});
  const Override shown(command_, std::optional(condition == kErrorTrap && failed ? std::move(failed) : command()));
  // In bash, `trap 'cleanup; exit' TERM` gives the status of cleanup.
  const bool exit_keeps_status = condition == kExitTrap || vm_.is_dash();
  const Override outer_status(status_before_, exit_keeps_status ? std::optional(vm_.status()) : std::nullopt);
  const Override deeper = vm_.tracer.deeper(condition == kExitTrap ? 0 : 1);
  const Override statuses(state.pipe_statuses, state.pipe_statuses);
  const Override argument(state.last_argument, state.last_argument);
  std::optional<InDebugTrap> debugging;
  if (condition == kDebugTrap) debugging.emplace(vm_);
  const LastCommand last = state.last;
  constexpr std::string_view kLabels[] = {"debug trap", "error trap", "return trap"};
  if (condition == kExitTrap) vm_.run_text(action.str(), {vm_.running_file(), 0, "exit trap"});
  else if (is_signal) vm_.run_text(action.str(), {vm_.running_file(), 0, "trap"});
  else
    vm_.run_text(action.str(), {vm_.running_file(), (line ? *line : vm_.line()) - 1, kLabels[condition - kDebugTrap]});
  if (vm_.flow == Flow::SyntaxError ||
      (vm_.flow != Flow::Exit && vm_.flow != Flow::DashError && condition == kExitTrap))
    vm_.flow = Flow::None;
  // `trap 'echo failed; return' ERR` returns the failure's status. Only a `return` with no number leaves that word in
  // $_.
  if (vm_.flow == Flow::Return && (is_signal || condition == kErrorTrap) &&
      Text(state.last_argument).view() == "return")
    vm_.set_status(last.status);
  const Status status = vm_.status();
  if (vm_.flow == Flow::None) state.last = last;
  return status;
}

bool TrapRunner::allows_command(std::optional<int> line) {
  constexpr Status kReturnNow = 2;
  const Status status = run(kDebugTrap, line);
  if (status == 0 || vm_.flow != Flow::None || !vm_.option(ShellOption::ExtDebug)) return true;
  if (status != kReturnNow || (vm_.scopes.function_depth() == 0 && vm_.state.source_depth == 0)) return false;
  vm_.set_status(status);
  vm_.flow = Flow::Return;
  return true;
}

bool TrapRunner::allows_function(int line) {
  const auto call_place = [&] {
    const Override caller(vm_.frame, vm_.frame->outer);
    return command();
  };
  const Override shown(command_, std::optional(call_place()));
  return allows_command(line);
}

void TrapRunner::note_failure_in_function() {
  if (vm_.state.traps.find(kErrorTrap) != nullptr) failed_command_ = command();
}

TrapSet TrapRunner::hidden_from_function(bool traced) const {
  const TrapSet tracing =
      traced || vm_.option(ShellOption::FuncTrace) ? 0 : trap_bit(kDebugTrap) | trap_bit(kReturnTrap);
  const TrapSet returning = (running_ & trap_bit(kDebugTrap)) != 0 ? trap_bit(kReturnTrap) : 0;
  const TrapSet errors = vm_.option(ShellOption::ErrTrace) ? 0 : trap_bit(kErrorTrap);
  return vm_.state.traps.active() & (tracing | returning | errors);
}

CommandPlace TrapRunner::command() const { return command_ ? *command_ : vm_.running_command(); }

}  // namespace fuelsh
