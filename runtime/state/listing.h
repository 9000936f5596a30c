// Variables as text, as `declare -p` shows them.
#pragma once

#include "runtime/state/shell.h"

namespace fuelsh {

String declaration_of(Shell& shell, Slot slot);
// The part of a declaration after the equals sign.
String quoted_value(const Value& value);
String attribute_letters(const Variable& variable);

}  // namespace fuelsh
