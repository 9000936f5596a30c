#include "builtins/shell/listings.h"

#include <algorithm>

#include "runtime/base/escapes.h"
#include "runtime/state/listing.h"

namespace fuelsh {

Vector<const Builtin*> sorted_builtins(const Shell& shell) {
  const std::span<const Builtin* const> all = shell.process.kernel().registry.builtins;
  charge(4 * price::kItem * std::ssize(all));
  Vector<const Builtin*> builtins(all.begin(), all.end());
  std::ranges::sort(builtins, {}, &Builtin::name);
  return builtins;
}

Vector<String> sorted_aliases(const Shell& shell) {
  Vector<String> names;
  if (shell.commands.aliases() == nullptr) return names;
  for (const auto& entry : *shell.commands.aliases()) {
    owe(8 * price::kItem + current_meter->fuel_for(entry.key.view().size(), price::kByteLoop));
    names.emplace_back(entry.key.view());
  }
  std::ranges::sort(names);
  return names;
}

void print_function(Shell& shell, Slot slot) {
  shell.process.out().line(shell.commands.find_function(slot)->body->print(String(shell.name_of(slot))));
}

void list_variables_and_functions(Shell& shell) {
  for (const Slot slot : shell.variables.sorted()) {
    const Value value = shown_value(shell, slot, Asked::InList);
    if (value.is_unset() || !is_name(shell.name_of(slot))) continue;
    String line = formatted("{}=", shell.name_of(slot));
    if (!value.is_scalar()) line += quoted_value(value, shell.state.utf8);
    else if (!value.is_empty_text()) quote_when_needed(Text(value), line);
    shell.process.out().line(line);
  }
  if (shell.option(ShellOption::Posix)) return;
  for (const Slot slot : shell.commands.sorted_functions()) print_function(shell, slot);
}

}  // namespace fuelsh
