// The table of awk's built-in functions.
#pragma once

#include "builtins/awk/cell.h"

namespace fuelsh::awk {

enum class Builtin : uint8_t {
#define FUNCTION(id, ...) id,
#include "builtins/awk/functions.def"
};

struct BuiltinInfo {
  std::string_view name;
  int fuel;
  size_t least;
  std::string_view parameters;

  bool accepts(size_t count) const {
    return count >= least && (count <= parameters.size() || parameters.ends_with('*'));
  }
  char parameter(size_t index) const { return index < parameters.size() ? parameters[index] : 'v'; }
};

inline constexpr BuiltinInfo kBuiltins[] = {
#define FUNCTION(id, ...) {__VA_ARGS__},
#include "builtins/awk/functions.def"
};

inline const BuiltinInfo& info(Builtin builtin) { return kBuiltins[static_cast<size_t>(builtin)]; }

}  // namespace fuelsh::awk
