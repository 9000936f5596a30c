// Which variables may hold arrays.
#include "builtins/awk/syntax.h"

namespace fuelsh::awk {

Usage& Syntax::usage(Holder holder) {
  if (holder.function == Holder::kAnyElement) return any_element;
  Vector<Usage>& all = holder.function == Holder::kGlobal ? globals : functions[holder.function].parameters;
  if (holder.index >= all.size()) all.resize(holder.index + 1);
  return all[holder.index];
}

void Syntax::follow_arrays(const Program& program) {
  globals.resize(program.cells.size());
  for (Slot slot = slot_of(Special::Argv); slot < slot_of(Special::Zero); slot += kCellSize)
    globals[slot / kCellSize].may_be_array = true;
  if (program.mentions(Special::SymTab)) {
    any_element.may_be_array = true;
    for (const auto& entry : program.globals) globals[entry.value / kCellSize].may_be_array = true;
  }
  for (FunctionSyntax& function : functions) {
    for (Usage& parameter : function.parameters) parameter.may_be_array |= has_indirect_calls;
  }
  for (bool changed = true; changed;) {
    charge(static_cast<int64_t>(arguments.size()));
    changed = false;
    const auto spread = [&changed](bool from, bool& to) { changed |= from && !std::exchange(to, true); };
    for (const auto& [from, to] : arguments) {
      Usage& argument = usage(from);
      Usage& parameter = usage(to);
      spread(parameter.may_become_array, argument.may_become_array);
      spread(parameter.may_become_array, argument.may_be_array);
      spread(argument.may_be_array, parameter.may_be_array);
    }
  }
}

}  // namespace fuelsh::awk
