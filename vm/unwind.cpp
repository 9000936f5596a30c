// The one stack that break, continue, return, exit and errors all unwind.
#include <algorithm>

#include "runtime/state/dash.h"
#include "vm/ops.h"

namespace fuelsh {
namespace {

bool is_special_builtin(const Vm& vm, Slot command) {
  const Builtin* builtin = vm.commands.find_builtin(command);
  return builtin != nullptr && (builtin->flags & Builtin::kSpecial) != 0;
}

// Null unless an error here fails only the command. In [[ ]] that holds for the tests, and not for expanding their
// words.
const Bytecode::Recovery* arithmetic_recovery(const Frame& running) {
  const Bytecode::Recovery* range = running.recovery();
  const bool is_test = running.pc->op == Op::CondBinary || running.pc->op == Op::CondUnary;
  return range != nullptr && (is_test || running.site()->arithmetic) ? range : nullptr;
}

}  // namespace

void Vm::fail_arithmetic(std::string_view message) {
  const Frame* asker = frame;
  while (asker->is_fragment && asker->outer != nullptr) asker = asker->outer;
  std::string_view command;
  if (asker->pc->op == Op::Call || asker->pc->op == Op::CallFirst) command = process.name;
  else if (arithmetic_recovery(*asker) != nullptr) command = asker->site()->arithmetic ? "((" : "[[";
  error("{}{}{}", command, command.empty() ? "" : ": ", message);
  arithmetic_error();
}

void Vm::set_descriptor(int fd, Ref<Stream> stream, Undo::Kind kind) {
  undo.push_back({.kind = kind, .number = static_cast<uint32_t>(fd), .stream = Ref(process.descriptors[fd])});
  process.descriptors.set(fd, std::move(stream));
}

void Vm::read_from_pipe(Ref<Stream> input) {
  process.descriptors.set(0, std::move(input));
  input_is_piped_ = true;
}

bool Vm::input_is_redirected() const {
  owe(std::ssize(undo));
  return input_is_piped_ || std::ranges::any_of(undo, [](const Undo& entry) {
           return entry.kind == Undo::kDescriptor && entry.number == 0;
         });
}

void Vm::undo_to(size_t size) {
  while (undo.size() > size) {
    Undo entry = std::move(undo.back());
    undo.pop_back();
    switch (entry.kind) {
      case Undo::kLoop: --state.loop_depth; break;
      case Undo::kScope: scopes.end_scoped_command(); break;
      case Undo::kDescriptor:
      case Undo::kSubstitution: process.descriptors.set(static_cast<int>(entry.number), std::move(entry.stream)); break;
      case Undo::kTemporaryScope: scopes.close_temporaries(); break;
    }
  }
}

// `exec >file`: forgets what the command's own redirections replaced.
void Vm::keep_redirections() {
  if (!scopes.command_is_scoped()) return;
  for (size_t at = undo.size(); undo[--at].kind != Undo::kScope;) {
    if (undo[at].kind == Undo::kDescriptor) undo.erase(&undo[at], &undo[at] + 1);
  }
}

// In (( )) and [[ ]] an error is only that command's failure.
const Instruction* Vm::recover_arithmetic(Frame& running) {
  const Status failure = std::exchange(arithmetic_status_, 1);
  const Bytecode::Recovery* range = arithmetic_recovery(running);
  if (range == nullptr) return nullptr;
  flow = Flow::None;
  set_status(failure);
  return &running.unit.code[range->resume];
}

// The command has yet to start, so there is nothing to undo.
const Instruction* Vm::skip_command(Frame& running) {
  flow = Flow::None;
  if (const Bytecode::Recovery* range = running.recovery()) {
    running.integers[range->truth] = range->when_skipped ? 1 : 0;
    return &running.unit.code[range->end];
  }
  set_status(0);
  return running.pc + running.site()->length;
}

const Instruction* Vm::unwind(Frame& running) {
  if (flow == Flow::SkipCommand) return skip_command(running);
  running.fields.clear();
  if (flow == Flow::ArithmeticError) {
    if (const Instruction* resume = recover_arithmetic(running)) return resume;
    if (running.is_fragment) return nullptr;  // whoever asked for the value decides
    abandon();
  }
  if (!running.is_fragment) word.reset();
  const bool leaves_loop = flow == Flow::Break || flow == Flow::Continue;
  while (undo.size() > running.unwind_base) {
    const Undo& top = undo.back();
    if (top.kind == Undo::kLoop && leaves_loop && --flow_levels == 0) {
      return std::exchange(flow, Flow::None) == Flow::Break ? top.exit : top.next;
    }
    if (top.kind == Undo::kLoop) {
      undo.pop_back();
      --state.loop_depth;
      continue;
    }
    const Instruction* exit = top.kind == Undo::kScope && flow == Flow::RedirectError ? top.exit : nullptr;
    const Slot command = top.number;
    undo_to(undo.size() - 1);
    if (exit == nullptr) continue;
    flow = Flow::None;
    set_status(is_dash() ? kDashFailure : 1);
    if (!option(ShellOption::Posix) || !is_special_builtin(*this, command)) return exit;
    fatal();
  }
  if (flow == Flow::SkipLine && running.next_line != nullptr) {
    flow = Flow::None;
    return running.next_line;
  }
  // In a subshell there is no next line to go on at, not even in an eval.
  if (flow != Flow::Abandon || running.next_line == nullptr || state.subshell_depth > 0) return nullptr;
  flow = Flow::None;
  set_status(state.last.status);
  return running.next_line;
}

void op_LoopEnter(Vm& vm, Frame& /*frame*/, const Instruction& in) { enter_loop(vm, in); }

void op_LoopLeave(Vm& vm, Frame& /*frame*/, const Instruction& /*in*/) {
  // A process substitution in a clause of for (( )) lies above the loop.
  while (vm.undo.back().kind != Undo::kLoop) [[unlikely]]
    vm.undo_to(vm.undo.size() - 1);
  vm.undo.pop_back();
  --vm.state.loop_depth;
}

void op_ScopeBegin(Vm& vm, Frame& /*frame*/, const Instruction& in) { begin_scope(vm, in); }

void op_ScopeEnd(Vm& vm, Frame& /*frame*/, const Instruction& /*in*/) {
  size_t size = vm.undo.size() - 1;
  while (vm.undo[size].kind != Undo::kScope) --size;
  vm.undo_to(size);
}

}  // namespace fuelsh
