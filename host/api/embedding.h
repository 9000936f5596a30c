// The commands and hooks that a host has given one sandbox.
#pragma once

#include "host/api/sandbox_core.h"
#include "runtime/process/host.h"

namespace fuelsh {

namespace wasi {
class Pack;
}

struct CallState;
struct CallTotals;

class Embedding final : public Host {
 public:
  struct Entry {
    AsyncCommand start;  // empty for one that a snapshot names, until the host gives it again
    CommandOptions options;
    const wasi::Pack* pack = nullptr;  // which runs in its place
  };

  explicit Embedding(SandboxCore& core) : core_(core) {}

  Status run_between_hooks(Process& process, Kind kind, std::string_view name, Operands arguments,
                           FunctionRef<Status()> command) override;
  bool has_command(std::string_view name) const override { return commands.contains(name); }
  Status run_command(Process& process, Operands arguments) override;

  std::map<std::string, Entry, std::less<>> commands;
  Hooks hooks;
  // For a resumed run, which must be as it was: the commands whose files have to wait until it is over, and whether it
  // was recorded with hooks.
  std::vector<std::string> without_files;
  bool replays_hooks = false;
  void end_run(Files& files);

 private:
  void offer(const std::shared_ptr<CallState>& call, const Entry& entry, CallTotals heard);
  void call_back(FunctionRef<void()> callback);

  SandboxCore& core_;
};

// Makes /usr/bin/NAME run this.
void add_command(Sandbox& sandbox, std::string_view name, Embedding::Entry entry);

}  // namespace fuelsh
