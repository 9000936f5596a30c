#include "builtins/commands.h"

namespace fuelsh {

#define BUILTIN(name) extern const Builtin name;
#define UTILITY(name, group) extern const Utility name;
#include "builtins/commands.def"

std::span<const Builtin* const> all_builtins() {
  static constexpr const Builtin* kAll[] = {
#define BUILTIN(name) &(name),
#define UTILITY(name, group)
#include "builtins/commands.def"
  };
  return kAll;
}

std::span<const Registry::Listing> all_utilities() {
  static constexpr Registry::Listing kAll[] = {
#define BUILTIN(name)
#define UTILITY(name, group) {&(name), #group},
#include "builtins/commands.def"
  };
  return kAll;
}

}  // namespace fuelsh
