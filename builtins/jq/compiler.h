// Turns a jq program, with the builtins and modules that it uses, into bytecode.
#pragma once

#include "builtins/jq/natives.h"
#include "builtins/jq/syntax.h"

namespace fuelsh::jq {

// Gives the error's message, which is empty on success.
String compile(Host& host, Source source, Program& program);

}  // namespace fuelsh::jq
