// Dynamic scope: each variable's cell holds the chain of those it hides.
#include "runtime/state/shell.h"

namespace fuelsh {
namespace {

// Pushes a new binding, which takes `flags`.
void shadow(Variable& cell, Slot slot, uint32_t scope, uint32_t flags) {
  Ref<Shadowed> hidden;
  if (cell.exists()) {
    hidden = make<Shadowed>();
    hidden->variable = std::move(cell);
  }
  cell = {Value::unset(), flags | (slot < slot::kWatchedEnd ? Variable::kWatched : 0U), scope, std::move(hidden)};
}

void uncover(Variable& cell, Slot slot) {
  const Ref<Shadowed> hidden = std::move(cell.outer);
  if (!hidden) cell = {Value::unset(), slot < slot::kWatchedEnd ? Variable::kWatched : 0U};
  else if (hidden->unique()) cell = std::move(hidden->variable);
  else cell = hidden->variable;
}

}  // namespace

bool Shell::declare_local(Slot slot) {
  const uint32_t scope = state.function_scope;
  // A local takes the place of a temporary variable that was given to this function, or to an eval within it.
  if (const Variable& top = variable(slot);
      top.scope + 1 >= scope && top.has(Variable::kTemporary) && !(call_is_scoped_ && top.scope == state.scope)) {
    if (top.scope < scope) locals_.push_back(slot);
    Variable& cell = state.variables.edit(slot);
    cell.flags ^= Variable::kTemporary | Variable::kLocal;
    cell.scope = std::max(cell.scope, scope);
    return true;
  }
  if (variable(slot).scope > scope && variable(slot).has(Variable::kLocal)) return true;
  if (variable(slot).scope > scope) {  // in `x=1 local x`, the local goes beneath the temporary
    const Value temporary = variable(slot).value;
    bool made = false;
    in_scope(slot, scope, [&] {
      made = declare_local(slot);
      if (made && !temporary.is_unset()) state.variables.edit(slot).overwrite(temporary);
    });
    return made;
  }
  Variable& cell = state.variables.edit(slot);
  if (cell.scope == scope) return true;
  if (cell.has(Variable::kReadOnly) && cell.scope == 0) {
    process.warn("{}: readonly variable", name_of(slot));
    return false;
  }

  const bool inherits = cell.has(Variable::kTemporary) || option(ShellOption::LocalvarInherit);
  const uint32_t kept =
      inherits ? ~uint32_t{Variable::kTemporary | Variable::kReadOnly | Variable::kComputed} : Variable::kExported;
  Value start = inherits ? cell.value : Value::unset();
  owe(price::kItem);
  locals_.push_back(slot);
  shadow(cell, slot, scope, (cell.flags & kept) | Variable::kLocal);
  cell.value = std::move(start);
  if (slot < slot::kWatchedEnd) variable_changed(slot);
  return true;
}

void Shell::push_temporary(Slot slot, Value value) {
  Variable& cell = state.variables.edit(slot);
  if (cell.scope != state.scope) shadow(cell, slot, state.scope, Variable::kTemporary | Variable::kExported);
  cell.overwrite(std::move(value));
  if (slot < slot::kWatchedEnd) variable_changed(slot);
}

void Shell::pop_binding(Slot slot, uint32_t scope, bool keep) {
  if (variable(slot).scope < scope) return;  // a callee has unset it
  Variable& cell = state.variables.edit(slot);
  // `x=1 export x` and `x=1 readonly x` make it last.
  const bool promoted = !cell.has(Variable::kLocal | Variable::kTemporary);
  if (keep || promoted) {
    Value value = std::move(cell.value);
    const uint32_t flags = promoted ? cell.flags : cell.flags & Variable::kArrayFlags;
    uncover(cell, slot);
    if (value.is_scalar() && flags == 0) {
      assign(slot, std::move(value));
      if (option(ShellOption::Posix)) state.variables.edit(slot).flags |= Variable::kExported;
      return;
    }
    cell.value = std::move(value);
    cell.flags = (cell.flags & ~(Variable::kArrayFlags | Variable::kComputed)) | flags;
  } else {
    uncover(cell, slot);
  }
  if (slot < slot::kWatchedEnd) variable_changed(slot);
}

void Shell::pop_locals(size_t down_to, uint32_t scope) {
  for (; locals_.size() > down_to; locals_.pop_back()) pop_binding(locals_.back(), scope);
}

void Shell::unset_binding(Slot slot) {
  if (!variable(slot).exists()) return;
  Variable& cell = state.variables.edit(slot);
  // A function's own local stays local. Unset from a callee, it gives way to the one it hid.
  if (cell.has(Variable::kLocal) && (cell.scope >= state.function_scope || option(ShellOption::LocalvarUnset))) {
    cell.value = Value::unset();
    cell.flags &= Variable::kLocal | Variable::kWatched;
  } else {
    uncover(cell, slot);
  }
  if (slot < slot::kWatchedEnd) variable_changed(slot);
}

void Shell::in_scope(Slot slot, uint32_t scope, FunctionRef<void()> body) {
  Vector<Variable> hidden;
  while (variable(slot).scope > scope) {
    owe(2 * price::kAllocation);
    hidden.push_back(variable(slot));
    hidden.back().outer = nullptr;
    uncover(state.variables.edit(slot), slot);
  }
  body();
  for (; !hidden.empty(); hidden.pop_back()) {
    Variable& cell = state.variables.edit(slot);
    shadow(cell, slot, hidden.back().scope, hidden.back().flags);
    cell.value = std::move(hidden.back().value);
  }
  if (slot < slot::kWatchedEnd) variable_changed(slot);
}

void Shell::set_arguments(std::span<Value> values) {
  Ref<Array> owner = values.empty() ? nullptr : make<Array>(values);
  state.arguments = {owner ? owner->items() : std::span<const Value>(), std::move(owner)};
}

}  // namespace fuelsh
