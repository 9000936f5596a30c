#include "runtime/state/scopes.h"

#include "runtime/base/flatten.h"
#include "runtime/state/shell.h"

namespace fuelsh {
namespace {

// Pushes a new binding, which takes `flags`. A cell that has been moved from holds nothing, so it is simply made again.
[[gnu::always_inline]] inline void shadow(Variable& cell, Slot slot, uint32_t scope, uint32_t flags) {
  flags |= slot < slot::kWatchedEnd ? Variable::kWatched : 0U;
  if (!cell.exists()) {
    cell.flags = flags;
    cell.scope = scope;
    cell.outer = nullptr;
    return;
  }
  Ref<Shadowed> hidden = make<Shadowed>(std::move(cell));
  ::new (&cell) Variable{Value::unset(), flags, scope, std::move(hidden)};  // NOLINT(bugprone-use-after-move)
}

[[gnu::always_inline]] inline void uncover(Variable& cell, Slot slot) {
  Shadowed* const hidden = cell.outer.leak();
  std::destroy_at(&cell.value);
  if (hidden == nullptr) {
    ::new (&cell) Variable{Value::unset(), slot < slot::kWatchedEnd ? Variable::kWatched : 0U};
  } else if (hidden->unique()) {
    ::new (&cell) Variable(std::move(hidden->variable));
    delete hidden;
  } else {
    ::new (&cell) Variable(hidden->variable);
    hidden->drop();
  }
}

}  // namespace

inline void Scopes::note_local(Slot slot) {
  locals_.push_back({slot, static_cast<uint32_t>(shell_.state.option_offset)});
}

FUELSH_FLATTEN Variable* Scopes::declare_plain_local(Slot slot) {
  Variable* cell = shell_.state.variables.owned(slot);
  if (cell == nullptr || cell->scope >= at_.function || shell_.option(ShellOption::LocalvarInherit) ||
      cell->has(Variable::kTemporary | Variable::kReadOnly) || slot < slot::kWatchedEnd) {
    return nullptr;
  }
  note_local(slot);
  shadow(*cell, slot, at_.function, (cell->flags & Variable::kExported) | Variable::kLocal);
  return cell;
}

bool Scopes::declare_local(Slot slot) {
  if (declare_plain_local(slot) != nullptr) {
    owe(price::kItem);
    return true;
  }
  const uint32_t scope = at_.function;
  // A local takes the place of a temporary variable that was given to this function, or to an eval within it.
  if (const Variable& top = shell_.variable(slot);
      top.scope + 1 >= scope && top.has(Variable::kTemporary) && !(command_is_scoped_ && top.scope == at_.innermost)) {
    if (top.scope < scope) note_local(slot);
    Variable& cell = shell_.state.variables.edit(slot);
    cell.flags ^= Variable::kTemporary | Variable::kWasTemporary | Variable::kLocal;
    cell.scope = std::max(cell.scope, scope);
    return true;
  }
  if (shell_.variable(slot).scope > scope && shell_.variable(slot).has(Variable::kLocal)) return true;
  if (shell_.variable(slot).scope > scope) {  // in `x=1 local x`, the local goes beneath the temporary
    const Value temporary = shell_.variable(slot).value;
    bool made = false;
    in_scope(slot, scope, [&] {
      made = declare_local(slot);
      if (made && !temporary.is_unset()) shell_.state.variables.edit(slot).overwrite(temporary);
    });
    return made;
  }
  Variable& cell = shell_.state.variables.edit(slot);
  if (cell.scope == scope) return true;
  if (cell.has(Variable::kReadOnly) && cell.scope == 0) {
    shell_.process.warn("{}: readonly variable", shell_.name_of(slot));
    return false;
  }

  const bool inherits = cell.has(Variable::kTemporary) || shell_.option(ShellOption::LocalvarInherit);
  const uint32_t kept =
      inherits ? ~uint32_t{Variable::kTemporary | Variable::kWasTemporary | Variable::kReadOnly | Variable::kComputed}
               : Variable::kExported;
  Value start = inherits ? cell.value : Value::unset();
  owe(price::kItem);
  note_local(slot);
  shadow(cell, slot, scope, (cell.flags & kept) | Variable::kLocal);
  cell.value = std::move(start);
  shell_.variables.changed(slot);
  return true;
}

void Scopes::push_temporary(Slot slot, Value value) {
  if (slot == slot::kPosixlyCorrect) before_posix_ = shell_.state.options;
  temporaries_.push_back({slot, at_.innermost});
  Variable& cell = shell_.state.variables.edit(slot);
  if (cell.scope != at_.innermost) shadow(cell, slot, at_.innermost, Variable::kTemporary | Variable::kExported);
  cell.overwrite(std::move(value));
  shell_.variables.changed(slot);
}

[[gnu::noinline]] void Scopes::pop_binding(Slot slot, uint32_t scope, bool keep) {
  if (shell_.variable(slot).scope < scope) return;  // a callee has unset it
  Variable& cell = shell_.state.variables.edit(slot);
  // `x=1 export x` and `x=1 readonly x` make it last.
  const bool promoted = !cell.has(Variable::kLocal | Variable::kTemporary);
  if (keep || promoted) {
    Value value = std::move(cell.value);
    const uint32_t flags = promoted ? cell.flags : cell.flags & Variable::kArrayFlags;
    uncover(cell, slot);
    if (value.is_scalar() && flags == 0) {
      shell_.assign(slot, std::move(value));
      if (!shell_.option(ShellOption::Posix) || shell_.is_dash()) return;
      // In `x=1 f` with `x=2 return` inside, x outlasts f as well.
      Variable& assigned = shell_.state.variables.edit(slot);
      assigned.flags = (assigned.flags | Variable::kExported) & ~uint32_t{Variable::kTemporary};
      return;
    }
    cell.value = std::move(value);
    cell.flags = (cell.flags & ~(Variable::kArrayFlags | Variable::kComputed)) | flags;
  } else {
    uncover(cell, slot);
  }
  shell_.variables.changed(slot);
}

FUELSH_FLATTEN void Scopes::pop_locals(size_t down_to, uint32_t scope) {
  for (; locals_.size() > down_to; locals_.pop_back()) {
    const Local local = locals_.back();
    if (Variable* cell = shell_.state.variables.owned(local.slot);
        cell != nullptr && cell->scope >= scope && cell->has(Variable::kLocal) && local.slot >= slot::kWatchedEnd) {
      uncover(*cell, local.slot);
      continue;
    }
    pop_binding(local.slot, scope, false);
    if (local.slot == slot::kOptind && !shell_.is_dash()) shell_.state.option_offset = local.option_offset;
  }
}

void Scopes::unset(Slot slot) {
  if (!shell_.variable(slot).exists()) return;
  Variable& cell = shell_.state.variables.edit(slot);
  // A function's own local stays local. Unset from a callee, it gives way to the one it hid.
  if (cell.has(Variable::kLocal) && (cell.scope >= at_.function || shell_.option(ShellOption::LocalvarUnset))) {
    cell.value = Value::unset();
    cell.flags &=
        Variable::kLocal | Variable::kWatched | (cell.has(Variable::kWasTemporary) ? Variable::kExported : 0U);
  } else {
    uncover(cell, slot);
  }
  shell_.variables.changed(slot);
}

void Scopes::in_scope(Slot slot, uint32_t scope, FunctionRef<void()> body) {
  Vector<Variable> hidden;
  while (shell_.variable(slot).scope > scope) {
    owe(2 * price::kAllocation);
    hidden.push_back(shell_.variable(slot));
    hidden.back().outer = nullptr;
    uncover(shell_.state.variables.edit(slot), slot);
  }
  body();
  for (; !hidden.empty(); hidden.pop_back()) {
    Variable& cell = shell_.state.variables.edit(slot);
    shadow(cell, slot, hidden.back().scope, hidden.back().flags);
    cell.value = std::move(hidden.back().value);
  }
  shell_.variables.changed(slot);
}

void Scopes::close_temporaries() {
  for (; !temporaries_.empty() && temporaries_.back().scope >= at_.innermost; temporaries_.pop_back()) {
    const Slot slot = temporaries_.back().slot;
    pop_binding(slot, at_.innermost, keep_temporaries_);
    if (slot != slot::kPosixlyCorrect || shell_.option(ShellOption::Posix)) continue;
    for (const ShellOption which : {ShellOption::ExpandAliases, ShellOption::ShiftVerbose, ShellOption::InheritErrexit})
      shell_.set_option(which, before_posix_[which]);
  }
  if (at_.innermost > 0) --at_.innermost;  // reset() may have come first
}

void Scopes::make_options_local() { saved_options_.push_back(shell_.state.options); }

void Scopes::restore_options(size_t down_to) {
  owe(std::size(kShellOptions));
  for (const ShellOptionInfo& info : kShellOptions) {
    if (!info.is_shopt) shell_.set_option(info.option, saved_options_[down_to][info.option]);
  }
  saved_options_.resize(down_to);
}

void Scopes::reset() {
  for (; !temporaries_.empty(); temporaries_.pop_back()) pop_binding(temporaries_.back().slot, 1, false);
  pop_locals(0, 1);
  saved_options_.clear();
  at_ = {};
}

}  // namespace fuelsh
