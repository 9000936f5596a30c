#include "runtime/state/state.h"

#include "runtime/base/freezer.h"

namespace fuelsh {

void freeze_variables(const SlotTable<Variable>& variables, Freezer& freezer) {
  variables.freeze(freezer, [&](const Variable& top) {
    freezer.freeze(top.value);
    for (const Shadowed* link = top.outer.get(); link != nullptr && freezer.freeze(*link);
         link = link->variable.outer.get())
      freezer.freeze(link->variable.value);
  });
}

void ShellState::freeze(Freezer& freezer) const {
  freeze_variables(variables, freezer);
  commands.freeze(freezer);
  traps.freeze(freezer);
  freezer.freeze(arguments.owner.get());
  for (const Value* value : {&last_argument, &pipe_statuses, &name, &command_string, &directory})
    freezer.freeze(*value);
  directory_stack.freeze(freezer, [&](const Vector<Value>& stack) {
    for (const Value& path : stack) freezer.freeze(path);
  });
}

}  // namespace fuelsh
