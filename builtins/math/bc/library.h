// The functions of bc -l.
#pragma once

#include <span>

#include "builtins/math/number.h"

namespace fuelsh::bc {

struct LibraryFunction {
  std::string_view name;
  size_t arity;
  Number (*compute)(std::span<const Number> arguments, Scale scale);
};

std::span<const LibraryFunction> math_library();

}  // namespace fuelsh::bc
