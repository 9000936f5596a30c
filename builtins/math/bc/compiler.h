#pragma once

#include "builtins/math/bc/lexer.h"
#include "builtins/math/bc/program.h"

namespace fuelsh::bc {

// Compiles the input a line at a time, defining its functions, and hands each line to `run`, which may ask to stop.
// A line with an error is reported and skipped. False when bc is to end.
bool compile(Process& process, Reader& input, std::string_view source, Program& program,
             FunctionRef<bool(Function& line)> run);

}  // namespace fuelsh::bc
