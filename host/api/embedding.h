// The commands and hooks that a host has given one sandbox.
#pragma once

#include "host/api/sandbox_core.h"
#include "runtime/process/host.h"

namespace fuelsh {

class Embedding final : public Host {
 public:
  struct Entry {
    AsyncCommand start;  // empty for one that a snapshot names, until the host gives it again
    CommandOptions options;
  };

  explicit Embedding(SandboxCore& core) : core_(core) {}

  Status run_between_hooks(Process& process, Kind kind, std::string_view name, Operands arguments,
                           FunctionRef<Status()> command) override;
  bool has_command(std::string_view name) const override { return commands.contains(name); }
  Status run_command(Process& process, Operands arguments) override;

  std::map<std::string, Entry, std::less<>> commands;
  Hooks hooks;

 private:
  SandboxCore& core_;
};

}  // namespace fuelsh
