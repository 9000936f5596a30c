// By default `sh` is bash in POSIX mode here, and dash on Debian (L-SH-001). These find what would tell them apart.
#pragma once

#include "frontend/ast.h"

namespace fuelsh {

// The first thing that dash lacks in the command's own syntax, not in the commands inside it; empty if there is none.
std::string_view bashism_in(const ast::Command& command);

}  // namespace fuelsh
