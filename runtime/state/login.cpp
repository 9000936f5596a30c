#include "runtime/state/login.h"

#include "runtime/state/shell.h"

namespace fuelsh {

void show_credentials(Shell& shell) {
  const Credentials& who = shell.process.files.who;
  const auto replace = [&](std::string_view name, Value value) {
    const Slot slot = shell.slot_of(name);
    if (shell.variable(slot).has(Variable::kReadOnly | Variable::kIndexed))
      shell.state.variables.edit(slot).value = std::move(value);
  };
  replace("UID", Value::of(who.user));
  replace("EUID", Value::of(who.user));
  const Ref<Array> groups = make<Array>();
  groups->push(Value::of(who.group));
  for (size_t index = 0; who.other_groups && index < who.other_groups->sorted.size(); ++index) {
    charge(price::kItem);
    groups->push(Value::of(who.other_groups->sorted[index]));
  }
  replace("GROUPS", array_value(groups));
}

}  // namespace fuelsh
