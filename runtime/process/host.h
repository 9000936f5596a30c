// What an embedding program adds to a sandbox: commands of its own, and hooks around every command.
#pragma once

#include "runtime/process/process.h"

namespace fuelsh {

class Host {
 public:
  enum class Kind : uint8_t { Function, Builtin, Utility, Script, HostCommand };

  // Runs `command` between the hooks, unless they deny it. Only called while Kernel::has_hooks is set.
  virtual Status run_between_hooks(Process& process, Kind kind, std::string_view name, Operands arguments,
                                   FunctionRef<Status()> command) = 0;
  virtual bool has_command(std::string_view name) const = 0;
  // The one that the process is named after.
  virtual Status run_command(Process& process, Operands arguments) = 0;

 protected:
  ~Host() = default;
};

}  // namespace fuelsh
