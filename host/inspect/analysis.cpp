#include <fuelsh/analysis.hpp>

#include "compiler/compile.h"

namespace fuelsh {

std::string disassemble(std::string_view script) {
  const Unmetered unmetered;
  return std::string(disassemble(*compile(script, Grammar::Script, {.extglob = true}, Meter::kUnlimited)));
}

}  // namespace fuelsh
