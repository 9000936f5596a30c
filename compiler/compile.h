#pragma once

#include "compiler/bytecode.h"
#include "frontend/scanner.h"

namespace fuelsh {

// Compiles `source`, or finds it in this thread's cache; the current meter pays the same either way. A syntax error
// becomes an instruction, so that the commands before it still run. `fuel_room` is what the run may still spend.
// `ready` is used if it is what would come out.
BytecodePointer compile(std::string_view source, Grammar grammar, const ParseState& state, int64_t fuel_room,
                        const BytecodePointer& ready = {});

// Empties this thread's cache. No result depends on it.
void clear_program_cache();

// A definition's text as `declare -f` prints it, and a command's as BASH_COMMAND holds it.
String reprint_function(std::string_view name, std::string_view definition);
String reprint_command(std::string_view source);

}  // namespace fuelsh
