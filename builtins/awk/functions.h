// The table of awk's built-in functions.
#pragma once

#include <optional>

#include "builtins/awk/cell.h"

namespace fuelsh::awk {

// --traditional and --posix take away gawk's additions, and --posix some older ones too.
enum class Dialect : uint8_t { Gawk, Traditional, Posix };

enum class Builtin : uint8_t {
#define FUNCTION(id, ...) id,
#include "builtins/awk/functions.def"
};

struct BuiltinInfo {
  std::string_view name;
  int fuel;
  size_t least;
  std::string_view parameters;
  std::string_view origin;

  bool is_in(Dialect dialect) const { return origin == "posix" || (origin == "gawk" && dialect == Dialect::Gawk); }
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

inline std::optional<Builtin> find_builtin(std::string_view name, Dialect dialect) {
  for (const BuiltinInfo& builtin : kBuiltins) {
    if (builtin.name == name && builtin.is_in(dialect)) return static_cast<Builtin>(&builtin - kBuiltins);
  }
  return std::nullopt;
}

}  // namespace fuelsh::awk
