// Listings that several builtins print.
#pragma once

#include "runtime/base/keywords.h"
#include "runtime/state/shell.h"

namespace fuelsh {

// As `set` shows them: name=value for each variable, then each function.
void list_variables_and_functions(Shell& shell);
void print_function(Shell& shell, Slot slot);
Vector<const Builtin*> sorted_builtins(const Shell& shell);
Vector<String> sorted_aliases(const Shell& shell);

}  // namespace fuelsh
