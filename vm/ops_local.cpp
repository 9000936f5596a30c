// `local a b=1`, without making "b=1" only for the builtin to take it apart again.
#include <algorithm>

#include "vm/ops.h"

namespace fuelsh {
namespace {

struct Declaration {
  bool has_value(size_t index) const { return ((value_mask >> index) & 1) != 0; }

  std::span<const Slot> slots;
  std::span<Value> values;
  uint32_t value_mask;
};

// Null if the name leads elsewhere.
const Builtin* builtin_local(Vm& vm) {
  const Slot slot = vm.names.intern("local");
  return vm.commands.find_function(slot) == nullptr ? vm.commands.find_builtin(slot) : nullptr;
}

// Whether the builtin would do no more than hide each variable and store to it.
bool is_simple(Vm& vm, const Declaration& declaration) {
  if (vm.scopes.function_scope() != vm.scopes.innermost() || vm.scopes.innermost() == 0) return false;
  if (vm.state.cautions.has(Cautions::kXTrace | Cautions::kAllExport)) return false;
  if (vm.state.cautions.has(Cautions::kOverriddenBuiltin) && builtin_local(vm) == nullptr) return false;
  uint32_t flags = 0;
  for (const Slot slot : declaration.slots) flags |= vm.variable(slot).flags;
  return (flags & Variable::kAssignHooks & ~Variable::kWatched) == 0;
}

[[gnu::noinline]] void declare_any(Vm& vm, Slot slot, Value* value) {
  const Prepaid prepaid;  // by the syntax
  vm.scopes.declare_local(slot);
  if (value == nullptr) return;
  if (slot < slot::kWatchedEnd) vm.assign(slot, std::move(*value));
  else vm.state.variables.edit(slot).value = std::move(*value);
}

[[gnu::always_inline]] inline Status declare(Vm& vm, const Declaration& declaration) {
  Value* value = declaration.values.data();
  for (size_t index = 0; index < declaration.slots.size(); ++index) {
    const Slot slot = declaration.slots[index];
    if (Variable* plain = vm.scopes.declare_plain_local(slot)) {
      if (declaration.has_value(index)) plain->value = std::move(*value++);
      continue;
    }
    declare_any(vm, slot, declaration.has_value(index) ? value++ : nullptr);
  }
  return 0;
}

Vector<Value> command_for(const Vm& vm, const Declaration& declaration) {
  Vector<Value> command;
  command.reserve(declaration.slots.size() + 1);
  command.emplace_back("local");
  const Value* value = declaration.values.data();
  for (size_t index = 0; index < declaration.slots.size(); ++index) {
    command.emplace_back(vm.name_of(declaration.slots[index]));
    if (!declaration.has_value(index)) continue;
    command.back().append("=");
    command.back().append(*value++);
  }
  return command;
}

[[gnu::noinline]] void call_local(Vm& vm, const Declaration& declaration) {
  Vector<Value> command = command_for(vm, declaration);
  vm.call(vm.names.find("local"), command);
}

// For hooks, which are shown the command, and for the test that the builtin would do the same.
[[gnu::cold]] Status declare_as_command(Vm& vm, const Declaration& declaration) {
  Vector<Value> command = [&] {
    const Prepaid prepaid;
    return command_for(vm, declaration);
  }();
  // The builtin would copy a long value, and the price of adding to it later depends on who shares it.
  const bool by_builtin =
      !vm.process.kernel().optimising &&
      std::ranges::none_of(declaration.values, [](const Value& each) { return each.tag() == Value::kLong; });
  const auto run = [&] {
    if (!by_builtin) return declare(vm, declaration);
    const Prepaid prepaid;
    return vm.call_builtin(*builtin_local(vm), command);
  };
  return vm.process.kernel().has_hooks ? vm.between_hooks(true, command, run) : run();
}

}  // namespace

void op_Local(Vm& vm, Frame& frame, const Instruction& in) {
  const Declaration declaration{
      std::span(frame.unit.slots).subspan(static_cast<size_t>(in.b), static_cast<size_t>(in.c)), frame.fields.from(1),
      in.a};
  if (!is_simple(vm, declaration)) {
    call_local(vm, declaration);
  } else if (vm.state.cautions.has(Cautions::kHooked | Cautions::kUnoptimised)) {
    vm.finish_command(declare_as_command(vm, declaration), LastArgument::Empty);
  } else {
    vm.finish_command(declare(vm, declaration), LastArgument::Empty);
  }
  frame.fields.clear();
}

}  // namespace fuelsh
