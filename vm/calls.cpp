// Simple commands: finding what a name means, and calling it.
#include "runtime/base/caught.h"
#include "runtime/base/escapes.h"
#include "runtime/base/flatten.h"
#include "runtime/base/override.h"
#include "runtime/base/recursion.h"
#include "runtime/process/host.h"
#include "runtime/process/spawn.h"
#include "runtime/state/dash.h"
#include "vm/code_profiler.h"
#include "vm/dash.h"
#include "vm/job_control.h"
#include "vm/ops.h"

namespace fuelsh {
namespace {

// The price of a builtin covers reading this many bytes of arguments.
constexpr size_t kLongArguments = 128;

// Only a builtin can take NAME=(...). When its name leads elsewhere, bash assigns the array and passes NAME.
void assign_compounds(Vm& vm, Arguments command) {
  for (Value& word : command) {
    if (word.tag() != Value::kCompound) continue;
    const Value compound = std::exchange(word, Value(compound_name(word)));
    const std::span<const Value> items = compound.as<Array>().items();
    vm.variables.assign_array(vm.slot_of(word.view()), items.subspan(1), items[0].view().ends_with("+="));
  }
}

// The everyday uses of `:`, return, shift, break and continue. False, with nothing done, leaves one to the builtin.
[[gnu::always_inline]] inline bool steer(Vm& vm, Steering how, Arguments operands) {
  Status status = 0;
  if (how != Steering::Colon) {
    if (operands.size() > 1 || (operands.size() == 1 && !operands[0].is_integer())) return false;
    const int64_t number = !operands.empty() ? operands[0].integer() : how == Steering::Return ? vm.status() : 1;
    std::span<const Value>& arguments = vm.state.arguments.items;
    const bool fits = how == Steering::Return  ? vm.scopes.function_scope() > 0
                      : how == Steering::Shift ? number >= 0 && number <= std::ssize(arguments)
                                               : number > 0 && number <= vm.state.loop_depth;
    if (!fits) return false;
    charge(price::kBuiltin + 1 + std::ssize(operands));
    if (how == Steering::Shift) {
      arguments = arguments.subspan(static_cast<size_t>(number));
    } else if (how == Steering::Return) {
      vm.flow = Flow::Return;
      status = static_cast<Status>(number & 255);
    } else {
      vm.flow = how == Steering::Break ? Flow::Break : Flow::Continue;
      vm.flow_levels = static_cast<int>(number);
    }
  }
  vm.finish_command(status, LastArgument::Stored);
  return true;
}

}  // namespace

inline void Vm::end_call(Status status, Value& last_word) {
  if (flow != Flow::Exit && flow != Flow::Abandon) finish_command(status & 255, LastArgument::Stored);
  state.last_argument = std::move(last_word);
}

void Vm::call(std::optional<Slot> slot, Arguments command, uint8_t call_mode) {
  if (tracing() && (call_mode & mode::kAlreadyTraced) == 0) tracer.words(command);
  Value last = command.back().tag() == Value::kCompound ? Value(compound_name(command.back())) : command.back();
  scopes.begin_command((call_mode & mode::kScoped) != 0);
  // A subshell's last command may take over its process, as exec would. So `$!` of `cmd &` is the command itself.
  const bool may_replace = (call_mode & mode::kEndsChunk) != 0 && frame->is_whole_process;
  end_call(dispatch_command(slot, command, Lookup::Anything, may_replace), last);
}

Status Vm::run(Arguments command, Lookup lookup) {
  charge(price::kItem);
  return descend([&] { return dispatch_command(names.find(command[0]), command, lookup, false); });
}

[[gnu::noinline]] Status Vm::dispatch_command(std::optional<Slot> slot, Arguments command, Lookup lookup,
                                              bool may_replace) {
  if (slot) {
    const Builtin* builtin = lookup == Lookup::ProgramOnly ? nullptr : commands.find_builtin(*slot);
    const bool special = builtin != nullptr && (builtin->flags & Builtin::kSpecial) != 0 &&
                         option(ShellOption::Posix) && lookup == Lookup::Anything;
    const bool function = lookup == Lookup::Anything && !special && commands.find_function(*slot) != nullptr;
    if ((function || builtin == nullptr) && names[*slot].builtin != nullptr) [[unlikely]] {
      assign_compounds(*this, command);
      if (flow != Flow::None) return 1;
    }
    if (function) return reports_calls ? call_reporting(*slot, nullptr, command) : call_function(*slot, command);
    if (builtin != nullptr) {
      const auto call_it = [&] {
        return reports_calls ? call_reporting(*slot, builtin, command) : call_builtin(*builtin, command);
      };
      if (!special) return call_it();
      const bool scoped = scopes.command_is_scoped();
      const Status status = call_it();
      if (scoped) scopes.keep_temporaries();
      if (const Misuse misuse = take_misuse();
          misuse == Misuse::Syntax || (misuse == Misuse::Operands && !frame->is_tested()))
        fatal(status);
      return status;
    }
  }
  return call_program(command, lookup, may_replace);
}

// A function, if there is no builtin.
[[gnu::cold]] Status Vm::call_reporting(Slot slot, const Builtin* builtin, Arguments command) {
  const auto call_it = [&] { return call_profiled(slot, builtin, command); };
  return process.kernel().has_hooks ? between_hooks(builtin != nullptr, command, call_it) : call_it();
}

[[gnu::cold]] Status Vm::between_hooks(bool builtin, std::span<const Value> command, FunctionRef<Status()> body) {
  Vector<Value> shown(command.begin(), command.end());
  Vector<std::string_view> words;
  for (Value& each : shown) {
    const Prepaid prepaid;
    if (each.tag() == Value::kCompound) each = Value(compound_name(each));
    words.push_back(each.str());
  }
  return process.kernel().host->run_between_hooks(process, builtin ? Host::Kind::Builtin : Host::Kind::Function,
                                                  words[0], Operands(words).subspan(1), body);
}

// The same without the hooks. There need not be a profiler.
[[gnu::cold]] Status Vm::call_profiled(Slot slot, const Builtin* builtin, Arguments command) {
  CodeProfiler* profiler = CodeProfiler::of(process.scheduler());
  if (profiler != nullptr && builtin != nullptr) profiler->enter_command(builtin->name);
  else if (profiler != nullptr) profiler->enter_function(name_of(slot));
  const ProfiledScope scope(profiler);
  return builtin != nullptr ? call_builtin(*builtin, command) : call_function(slot, command);
}

FUELSH_FLATTEN Status Vm::call_builtin(const Builtin& builtin, Arguments command) {
  if ((builtin.flags & Builtin::kFreeToCall) == 0) {
    // Many arguments can share one long string, and a builtin may read them all before it next charges.
    size_t bytes = 0;
    for (const Value& word : command) {
      if (word.tag() == Value::kLong) [[unlikely]]
        bytes += word.view().size();
    }
    charge(price::kBuiltin + std::ssize(command));
    if (bytes > kLongArguments) [[unlikely]]
      charge_bytes(bytes, price::kScan);
  }
  const Override named(process.name, builtin.name);
  process.begin(builtin.name);
  take_misuse();
  return process.conclude(builtin.run(*this, command));
}

[[gnu::cold, gnu::noinline]] bool Vm::allows_nesting(Slot slot) {
  int64_t most = 0;
  if (!variable(slot::kFuncnest).value.to_integer(most) || most <= 0 || is_dash() || scopes.function_depth() < most)
    return true;
  error("{}: maximum function nesting level exceeded ({})", name_of(slot), most);
  abandon();
  return false;
}

// Where a function's body meets the traps.
[[gnu::noinline]] void Vm::run_trapped_body(Frame& running, int body_line) {
  const bool allowed = !state.cautions.has(Cautions::kDebugTrap) || trap_runner.allows_function(body_line);
  if (allowed && flow == Flow::None) with_stack_room([&] { execute(running); });
  end_trapped_body(running, body_line);
}

[[gnu::noinline]] void Vm::end_trapped_body(const Frame& running, int body_line) {
  if (status() != 0 && !running.called_in_test) trap_runner.note_failure_in_function();
  const bool returned = flow == Flow::Return;
  if (returned) flow = Flow::None;
  if (state.traps.is_active(kReturnTrap) && flow == Flow::None)
    trap_runner.run(kReturnTrap, returned ? line() : body_line);
}

[[gnu::always_inline]] inline Status Vm::run_function(Slot slot, Arguments command, const Function& entry, Unit& unit,
                                                      const Bytecode::Function& code, const Origin& origin) {
  const DepthGuard depth(process.scheduler());
  const Ref<FunctionBody> held = entry.body;  // it may redefine itself
  const Override arguments(state.arguments, {command.subspan(1)});
  const Override loop_depth(state.loop_depth, 0);
  const bool debugged = option(ShellOption::ExtDebug);
  if (debugged) [[unlikely]]
    state.argument_stack.push(state.arguments.items);
  Scopes::Call scope(scopes);
  const HiddenTraps hidden(
      *this, state.traps.active() == 0 ? 0 : trap_runner.hidden_from_function(entry.has(Function::kTraced)));
  {
    Frame running(frame, unit, unit.program->chunks[code.chunk], origin);
    running.callee = slot;
    if (state.cautions.has(Cautions::kDebugTrap) || flow != Flow::None) [[unlikely]] {
      run_trapped_body(running, origin.line_base + code.body_line);
    } else {
      with_stack_room([&] { execute(running); });
      if (state.traps.actions().get() != nullptr && (status() != 0 || state.traps.is_active(kReturnTrap)))
        end_trapped_body(running, origin.line_base + code.body_line);
    }
    if (flow == Flow::Return) flow = Flow::None;
  }
  scope.finish();
  if (debugged) [[unlikely]]
    state.argument_stack.pop();
  return status();
}

// These are flattened, since a guard whose destructor is ever called out of line has to be kept in memory.
[[gnu::noinline]] FUELSH_FLATTEN Status Vm::call_deferred(Slot slot, Arguments command, const Function& entry) {
  const auto& function = static_cast<const CompiledFunction&>(*entry.body);
  Unit& unit = loader.body_of(function);
  const Bytecode::Function& code = unit.program->functions[0];
  const Origin shifted{function.origin.file, function.origin.line_base + function.entry->line - code.line};
  return run_function(slot, command, entry, unit, code, shifted);
}

[[gnu::always_inline]] inline Status Vm::enter_function(Slot slot, Arguments command, const Function& entry) {
  charge(price::kFunction);
  if (!variable(slot::kFuncnest).value.is_unset() && !allows_nesting(slot)) [[unlikely]]
    return 1;
  const auto& function = static_cast<const CompiledFunction&>(*entry.body);
  if (function.entry->is_deferred()) return call_deferred(slot, command, entry);
  return run_function(slot, command, entry, *function.unit, *function.entry, function.origin);
}

[[gnu::noinline]] FUELSH_FLATTEN Status Vm::call_function(Slot slot, Arguments command) {
  return enter_function(slot, command, state.commands.functions[slot]);
}

// A function cannot change its caller's words, and reads no command[0].
[[gnu::noinline]] FUELSH_FLATTEN void Vm::call_plain_function(Slot slot, const Function& entry, Frame& caller,
                                                              size_t first_field) {
  const Arguments command = caller.fields.from(first_field);
  const Status status = enter_function(slot, command, entry);
  if (command.size() == 1) command[0] = names[slot].name;
  end_call(status, command.back());
  caller.fields.clear();
}

Status Vm::command_not_found(Arguments command) {
  const std::optional<Slot> handler = names.find("command_not_found_handle");
  if (handler && commands.find_function(*handler) != nullptr && !is_dash()) {
    Vector<Value> words{names[*handler].name};
    words.insert(words.end(), command.begin(), command.end());
    const DepthGuard depth(process.scheduler());
    Process child(process, Process::Child{});
    Vm subshell(*this, child);
    return subshell.run_process([&] { subshell.set_status(subshell.call_profiled(*handler, nullptr, words)); });
  }
  const std::string_view name = command[0].view();
  if (name.starts_with('%') && process.kernel().as_linux && !is_dash()) {  // a job's name is short for fg
    Vector<Value> words{Value("fg"), command[0]};
    return run(words, Lookup::NoFunctions);
  }
  if (is_dash()) return dash_command_not_found(*this, name);
  error("{}: command not found", printable_name(name));
  if (name.ends_with('\r')) error("{}", kCarriageReturnHint);
  process.kernel().note_not_found(name);
  return kNotFound;
}

Status Vm::call_program(Arguments command, Lookup lookup, bool may_replace) {
  charge(price::kItem * static_cast<int64_t>(command.size()));
  Vector<std::string_view> words;
  words.reserve(command.size());
  for (Value& each : command) words.push_back(each.str());
  if (is_restricted() && contains(words[0], '/')) {
    error("{}: restricted: cannot specify `/' in command names", words[0]);
    return 1;
  }
  const std::optional<String> path = lookup == Lookup::DefaultPath
                                         ? fuelsh::find_program(process.files, kDefaultPath, words[0])
                                         : commands.find_program(words[0], true);
  if (!path) return command_not_found(command);

  Errno failure = Errno::Ok;
  const auto start = [&](Process& runner) {
    const Result<Status> status = execute_file(runner, *path, words, is_dash() ? "sh" : "bash");
    failure = status.error();
    return *status;
  };
  Status status = 0;
  if (may_replace && state.traps.active() == 0 && process.signals.caught == 0) {
    const Override<const MessagePrefix*> prefix(process.shell, nullptr);
    status = start(process);
  } else {
    Process child(process, Process::Child{});
    const bool as_linux = process.kernel().as_linux;
    if (as_linux && has_job_control()) child.signals.group = child.pid();
    const auto run_child = [&] { status = child.signals.run([&] { return start(child); }); };
    if (!state.traps.is_active(kExitTrap)) {
      run_child();
    } else if (caught<Killed>(run_child)) {
      uncover_command(*this, process.descriptors);
      throw Killed{};
    }
    if (as_linux) finish_foreground(*this, child.pid(), child.signals.killed_by());
  }
  if (!failed(failure)) return status;
  if (is_dash()) return report_unstarted(*this, words[0], failure);
  const bool bad_interpreter = failure == Errno::NotFound && process.files.stat(*path);
  error("{}: {}", *path, bad_interpreter ? "cannot execute: required file not found" : describe(failure));
  return failure == Errno::NotFound ? kNotFound : kCannotExecute;
}

[[gnu::noinline]] FUELSH_FLATTEN void Vm::call_plain_builtin(const Builtin& builtin, Frame& caller,
                                                             size_t first_field) {
  const Arguments command = caller.fields.from(first_field);
  Value last = command.back();
  end_call(call_builtin(builtin, command), last);
  caller.fields.clear();
}

// The same as `call`, by a shorter way for a function or a builtin in a plain shell. The name is in `first_field`, or
// is to be put there.
[[gnu::always_inline]] inline void Vm::call_known(Slot slot, Frame& caller, size_t first_field, uint8_t call_mode) {
  const Names::Entry& named = names[slot];
  const Builtin* builtin = named.builtin;
  const SlotTable<Function>& functions = state.commands.functions;
  const Function* entry = slot < functions.size() ? &functions[slot] : nullptr;
  const bool is_function = entry != nullptr && entry->body;
  const Arguments command = caller.fields.from(first_field);
  const bool plain = !reports_calls && !is_dash() && !state.cautions.has(Cautions::kXTrace | Cautions::kUnoptimised) &&
                     command.back().is_scalar();
  if (plain && is_function && builtin == nullptr) {
    scopes.begin_command((call_mode & mode::kScoped) != 0);
    return call_plain_function(slot, *entry, caller, first_field);
  }
  if (first_field == 0) command[0] = named.name;
  if (!plain || is_function || builtin == nullptr || (entry != nullptr && entry->has(Function::kBuiltinDisabled)) ||
      ((builtin->flags & Builtin::kSpecial) != 0 && option(ShellOption::Posix))) [[unlikely]] {
    return call_fields(slot, caller, first_field, call_mode);
  }
  scopes.begin_command((call_mode & mode::kScoped) != 0);
  call_plain_builtin(*builtin, caller, first_field);
}

[[gnu::noinline]] void Vm::call_fields(std::optional<Slot> slot, Frame& caller, size_t first_field, uint8_t call_mode) {
  call(slot, caller.fields.from(first_field), call_mode);
  caller.fields.clear();
}

[[gnu::noinline]] void op_Call(Vm& vm, Frame& frame, const Instruction& in) {
  vm.call_known(slot_in(in.b), frame, 0, in.mode());
}

void op_CallFirst(Vm& vm, Frame& frame, const Instruction& in) {
  const Arguments command = frame.fields.from(1);
  if (command.empty()) {  // `x=1 $empty` is only an assignment
    if (in.has(mode::kScoped)) vm.scopes.keep_temporaries();
    return op_EndBare(vm, frame, in);
  }
  if (const std::optional<Slot> slot = vm.names.find(command[0])) vm.call_known(*slot, frame, 1, in.mode());
  else vm.call_fields(slot, frame, 1, in.mode());
}

void op_Trace(Vm& vm, Frame& frame, const Instruction& in) {
  if (!vm.tracing()) return;
  Value& name = frame.fields.from(0)[0];
  name = vm.get(frame, in.b);
  vm.tracer.words(frame.fields.from(name.is_empty_text() ? 1 : 0));
}

void op_Steer(Vm& vm, Frame& frame, const Instruction& in) {
  const Slot slot = slot_in(in.b);
  const SlotTable<Function>& functions = vm.state.commands.functions;
  const Arguments operands = frame.fields.from(1);
  const bool replaced = slot < functions.size() && (functions[slot].body || functions[slot].flags != 0);
  if (replaced || vm.reports_calls || vm.state.cautions.has(Cautions::kXTrace | Cautions::kUnoptimised) ||
      !steer(vm, static_cast<Steering>(in.c), operands)) {
    return op_Call(vm, frame, in);
  }
  vm.scopes.begin_command(false);
  if (operands.empty()) vm.state.last_argument = vm.names[slot].name;
  else vm.state.last_argument = std::move(operands.back());
  frame.fields.clear();
}

void op_Fixed(Vm& vm, Frame& frame, const Instruction& in) { op_Call(vm, frame, in); }

void op_Define(Vm& vm, Frame& frame, const Instruction& in) {
  const Slot slot = slot_in(in.b);
  if (const Function* old = vm.commands.find_function(slot);
      old != nullptr && (old->flags & Function::kReadOnly) != 0) {
    vm.error("{}: readonly function", vm.name_of(slot));
    return vm.set_status(1);
  }
  if (const Builtin* builtin = vm.names[slot].builtin; builtin != nullptr &&
                                                       (builtin->flags & Builtin::kSpecial) != 0 &&
                                                       vm.option(ShellOption::Posix) && !vm.is_dash()) {
    vm.error("`{}': is a special builtin", builtin->name);
    return vm.fatal(2);
  }
  const Ref<CompiledFunction> function = make<CompiledFunction>();
  function->unit = Ref(&frame.unit);
  function->entry = &frame.unit.program->functions[static_cast<size_t>(in.c)];
  function->line = frame.origin.line_base + function->entry->line;
  function->file = !frame.origin.file.is_empty_text() ? frame.origin.file
                                                      : Value(vm.state.source_flag == 'c' ? "environment" : "main");
  function->origin = {function->file, frame.origin.line_base};
  vm.commands.set_function(slot, function);
  if (vm.option(ShellOption::AllExport)) vm.commands.change_flags(slot, Function::kExported, 0);
  vm.state.last.status = 0;
}

}  // namespace fuelsh
