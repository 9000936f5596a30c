// The script's own traps (EXIT, ERR, DEBUG, RETURN), errexit and xtrace.
#include "runtime/base/escapes.h"
#include "runtime/base/override.h"
#include "runtime/expand/operators.h"
#include "vm/ops.h"

namespace fuelsh {
namespace {

// NAME=('a' ['k']='v')
String compound_text(std::span<const Value> items) {
  String text = formatted("{}(", items[0].view());
  for (size_t at = 1; at < items.size(); ++at) {
    charge(price::kItem);
    if (at > 1) text += ' ';
    if (items[at].tag() == Value::kKeyMark) {
      quote_single(Text(items[at + 1]), text += '[');
      text += items[at].integer() != 0 ? "]+=" : "]=";
      at += 2;
    }
    quote_single(Text(items[at]), text);
  }
  return text += ')';
}

}  // namespace

void Vm::run_trap(int condition) {
  const uint8_t bit = trap_bit(condition);
  const Value* found = (state.active_traps & ~running_traps_ & bit) != 0 ? find_trap(condition) : nullptr;
  if (found == nullptr) return;
  Value action = *found;
  charge(price::kFunction);
  const DepthGuard depth(process.scheduler());
  const Override running(running_traps_, static_cast<uint8_t>(running_traps_ | bit));
  Value failed = std::exchange(failed_command_, Value::unset());
  const Override command(trapped_command_,
                         condition == kErrorTrap && !failed.is_unset() ? std::move(failed) : current_command());
  const Override<std::optional<Status>> outer_status(status_at_trap, status());
  const Override trace_depth(state.trace_depth, state.trace_depth + (condition == kExitTrap ? 0 : 1));
  const Override statuses(state.pipe_statuses, state.pipe_statuses);
  const Override argument(state.last_argument, state.last_argument);
  const LastCommand last = state.last;
  constexpr std::string_view kLabels[] = {"debug trap", "error trap", "return trap"};
  const Value file = frame != nullptr ? frame->origin.file : script_file_;
  if (condition == kExitTrap) run_text(action.str(), {file, 0, "exit trap"});
  else run_text(action.str(), {file, line() - 1, kLabels[condition - kDebugTrap]});
  if (flow == Flow::SyntaxError || (flow != Flow::Exit && condition == kExitTrap)) flow = Flow::None;
  if (condition == kDebugTrap && status() != 0 && option(ShellOption::ExtDebug)) {
    process.machine().note_unsupported("extdebug", "skipping a command from the DEBUG trap (L-SHELL-005)");
  }
  if (flow == Flow::None) state.last = last;
}

// The trap runs before anything is unwound, so it sees the locals and redirections of where the script stopped.
void Vm::exit(Status status) {
  flow = Flow::None;
  state.last.status = static_cast<int16_t>(status & 255);
  word.reset();  // an error or a signal may have come in the middle of one
  run_trap(kExitTrap);
  state.active_traps &= static_cast<uint8_t>(~trap_bit(kExitTrap));
  flow = Flow::Exit;
}

void op_CheckStatus(Vm& vm, Frame& frame, const Instruction& /*in*/) {
  if (vm.status() == 0 || frame.called_in_test) return;
  vm.run_trap(kErrorTrap);
  if (vm.flow == Flow::None && vm.option(ShellOption::ErrExit)) vm.exit(vm.status());
}

void Vm::before_command(Frame& running) {
  if (option(ShellOption::NoExec) && !state.interactive) {
    state.last.status = 0;
    flow = Flow::SkipLine;
    return;
  }
  run_trap(kDebugTrap);
  const Bytecode::Site* site = tracing() && flow == Flow::None ? running.site() : nullptr;
  if (site == nullptr || site->trace.size == 0) return;
  const std::string_view text = running.unit.program->text(site->trace);
  trace(site->arithmetic ? formatted("(( {} ))", text) : String(text));
}

void Vm::trace(std::string_view text) {
  Value prompt = read(slot::kPs4);
  if (prompt.str().find_first_of("$`\\") != kNowhere) {
    const Override last(state.last, state.last);
    const Override substitution(substituted, substituted);
    struct Untraced {
      Shell& shell;
      ~Untraced() { shell.set_option(ShellOption::XTrace, true); }
    } const untraced{*this};
    set_option(ShellOption::XTrace, false);
    Value expanded = expand_prompt(*this, prompt.view());
    if (std::exchange(flow, flow == Flow::Exit ? flow : Flow::None) == Flow::None) prompt = std::move(expanded);
  }
  String line;
  if (const std::string_view lead = prompt.str(); !lead.empty()) {
    for (int i = 0; i < state.trace_depth; ++i) line += lead.substr(0, decode_character(lead, state.utf8).length);
  }
  charge(2 * price::kItem + state.trace_depth);
  line.append(prompt.view()).append(text).append("\n");
  int64_t fd = 2;
  if (!read(slot::kBashXtracefd).to_integer(fd) || fd >= Descriptors::kLimit ||
      process.descriptors[static_cast<int>(fd)] == nullptr)
    fd = 2;
  if (const Ref<Stream> stream{process.descriptors[static_cast<int>(fd)]}) stream->write(line);
}

void Vm::trace_words(std::span<const Value> words) {
  String text;
  for (const Value& each : words) {
    charge(price::kItem);
    if (!text.empty()) text += ' ';
    if (each.tag() == Value::kCompound) trace(compound_text(each.as<Array>().items())), text += compound_name(each);
    else quote_when_needed(Text(each), text);
  }
  if (!words.empty()) trace(text);
}

void Vm::trace_assignment(std::string_view target, bool append, const Value& value) {
  String text = formatted("{}{}=", target, append ? "+" : "");
  if (!value.is_empty_text()) quote_when_needed(Text(value), text);
  trace(text);
}

}  // namespace fuelsh
