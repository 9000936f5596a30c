// The commands and hooks that a host has given one sandbox.
#pragma once

#include "host/api/world.h"
#include "runtime/process/host.h"

namespace fuelsh {

class Embedding final : public Host {
 public:
  struct Entry {
    AsyncCommand start;  // empty for one that a snapshot names, until the host gives it again
    CommandOptions options;
  };

  explicit Embedding(World& world) : world_(world) {}

  Status run_hooked(Process& process, Kind kind, std::string_view name, Operands arguments,
                    FunctionRef<Status()> command) override;
  bool has_command(std::string_view name) const override { return commands.contains(name); }
  Status run_command(Process& process, Operands arguments) override;

  std::map<std::string, Entry, std::less<>> commands;
  Hooks hooks;

 private:
  World& world_;
};

}  // namespace fuelsh
