#include "vm/dash.h"

#include "frontend/arithmetic.h"
#include "frontend/parser.h"
#include "runtime/state/dash.h"

namespace fuelsh {
namespace {

void take_dash_options(Vm& vm) {
  for (const ShellOption which : {ShellOption::Posix, ShellOption::ExpandAliases, ShellOption::InheritErrexit,
                                  ShellOption::LocalvarInherit, ShellOption::LocalvarUnset})
    vm.state.options.set(which, true);
  vm.state.options.set(ShellOption::GlobSkipDots, false);
  vm.state.utf8 = false;
}

// A name that is no identifier is not passed on, so neither are bash's exported functions.
void take_dash_variables(Vm& vm, const Environment& inherited) {
  const auto set = [&](std::string_view name, std::string_view text, uint32_t flags = 0) {
    Variable& cell = vm.state.variables.edit(vm.slot_of(name));
    cell.value = Value::parsed(text);
    cell.flags |= flags;
  };
  for (Slot slot = 0; slot < slot::kWatchedEnd; ++slot) vm.state.variables.edit(slot).flags = Variable::kWatched;
  set("PATH", kDashPath);
  set("PS1", vm.process.files.who.is_root() ? "# " : "$ ");
  set("PS2", "> ");
  set("PS4", "+ ");
  inherited.for_each([&](std::string_view name, std::string_view text) {
    charge(price::kItem);
    if (is_name(name)) set(name, text, Variable::kExported);
  });
  set("IFS", Separators::kDefault);
  set("OPTIND", "1");
  set("PPID", Decimal(vm.state.parent_pid));
  vm.state.variables.edit(slot::kPwd).flags |= Variable::kExported;
}

}  // namespace

Status launch_dash(Loader& loader, Process& process, const ShellInvocation& invocation) {
  const Environment& inherited = *process.environment;
  SlotTable<Variable> none;
  none.grow_to(slot::kKnownEnd);
  Vm vm(loader, process, none);
  vm.state.commands.dash_builtin = invocation.dash_builtin;
  take_dash_options(vm);
  take_dash_variables(vm, inherited);
  vm.inherit_from_process();
  return vm.run_main(invocation);
}

String dash_message_prefix(const Vm& vm) {
  String prefix = formatted("{}: {}: ", Text(vm.state.name).view(), vm.line());
  for (const Frame* each = vm.frame; each != nullptr && vm.process.name.empty(); each = each->outer) {
    owe(price::kStep);
    if (each->origin.label == "eval") return prefix += "eval: ";
    if (each->callee == Frame::kSourced) return prefix.append(Text(each->origin.file)).append(": ");
  }
  return prefix;
}

// What only bash has is missing from Debian too, so it is no gap of ours.
Status dash_command_not_found(Vm& vm, std::string_view name) {
  const std::optional<Slot> slot = vm.names.find(name);
  const bool of_bash =
      (slot && vm.names[*slot].builtin != nullptr) || contains(name, '=') || (is_reserved_word(name) && name != "time");
  if (!of_bash) vm.process.kernel().note_not_found(name);
  return report_unstarted(vm, name, Errno::NotFound);
}

int64_t dash_number_in(Vm& vm, const Value& value) {
  if (int64_t number = 0; value.is_unset() || value.to_integer(number)) return number;
  charge(price::kItem + current_meter->fuel_for(value.view().size(), price::kByteLoop));
  std::string_view text = trim_space(value.view());
  if (text.empty()) return 0;
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const uint64_t magnitude = text.empty() || !is_digit(text[0]) ? UINT64_MAX : take_c_literal(text);
  if (text.empty() && magnitude <= uint64_t{INT64_MAX} + (negative ? 1 : 0))
    return static_cast<int64_t>(negative ? 0 - magnitude : magnitude);
  vm.error("Illegal number: {}", value.view());
  vm.arithmetic_error();
  return 0;
}

void fail_dash_division(Vm& vm, std::string_view expression, const int64_t* first_hole) {
  charge_bytes(expression.size(), price::kByteLoop);
  String expanded;
  for (const char c : expression) {
    if (c == kHole) expanded += Decimal(*first_hole++);
    else expanded += c;
  }
  vm.fail_arithmetic(dash_arithmetic_error("division by zero", expanded));
}

Value trim_as_one_text(Vm& vm, const Value& list, FunctionRef<Value(const Value&)> trim) {
  if (list.tag() == Value::kStarList) return trim(join_list(vm, list));
  const Ref<Array> items = make<Array>();
  if (list.as<Array>().size() == 0) return array_value(items);
  String joined;
  list.as<Array>().for_each_value([&](const Value& item) {
    charge(price::kItem + current_meter->fuel_for(item.view().size(), price::kCopy));
    joined.append(Text(item)) += '\0';
  });
  joined.pop_back();
  const Value trimmed = trim(Value(joined));
  const Text rest(trimmed);
  for (size_t start = 0, end = 0; end != kNowhere; start = end + 1) {
    end = rest.view().find('\0', start);
    items->push(Value(rest.view().substr(start, end - start)));
  }
  return array_value(items);
}

// Those of `( ... ) >file &` are the subshell's own, and stay.
void Vm::uncover_descriptors() {
  const bool has_own = is_copy_ && !undo.empty() && undo[0].kind == Undo::kScope && name_of(undo[0].number).empty();
  size_t first = has_own ? 1 : 0;
  while (has_own && first < undo.size() && undo[first].kind == Undo::kDescriptor) ++first;
  for (size_t at = undo.size(); at-- > first;) {
    if (undo[at].kind == Undo::kDescriptor) process.descriptors.set(static_cast<int>(undo[at].number), undo[at].stream);
  }
}

Ref<Stream> dash_trace_stream(const Vm& vm) {
  Ref<Stream> stream(vm.process.descriptors[2]);
  const Instruction& running = *vm.frame->pc;
  const bool runs_command = running.op == Op::Call || running.op == Op::CallFirst || running.op == Op::EndBare;
  if (!runs_command || !running.has(mode::kScoped)) return stream;
  for (auto entry = std::reverse_iterator(vm.undo.end()); entry->kind != Undo::kScope; ++entry) {
    if (entry->kind == Undo::kDescriptor && entry->number == 2) stream = entry->stream;
  }
  return stream;
}

}  // namespace fuelsh
