// Variables as text, as `declare -p` shows them.
#pragma once

#include "runtime/state/shell.h"

namespace fuelsh {

// What a variable itself holds: for a nameref, the name. A list of them all leaves empty the arrays that bash fills
// only when they are asked for by name.
enum class Asked : bool { ByName, InList };
Value shown_value(Shell& shell, Slot slot, Asked asked);
String declaration_of(Shell& shell, Slot slot, Asked asked = Asked::ByName);
// The part of a declaration after the equals sign.
String quoted_value(const Value& value, bool utf8);
String attribute_letters(const Variable& variable);

}  // namespace fuelsh
