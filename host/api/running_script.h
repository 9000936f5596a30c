// One run of a sandbox: its task, its standard streams and its outcome.
#pragma once

#include "host/api/world.h"

namespace fuelsh {

class RunningScript {
 public:
  RunningScript(std::shared_ptr<World> world, std::string script, RunOptions options);
  ~RunningScript();
  RunningScript(const RunningScript&) = delete;
  RunningScript& operator=(const RunningScript&) = delete;

  Step step(uint64_t fuel);
  int64_t sleep_ns() const;
  uint64_t fuel() const { return done_ ? outcome_.fuel : static_cast<uint64_t>(scheduler().fuel_billed()); }
  Scheduler& scheduler() const { return world_->inside->machine.scheduler; }
  bool done() const { return done_; }
  Outcome& outcome() { return outcome_; }

 private:
  friend class MainTask;
  friend class HostStream;

  Status run_main();
  Errno write(int fd, std::string_view text);
  Bytes read();
  void finish();
  std::string trap_message(TrapKind kind) const;

  std::shared_ptr<World> world_;
  std::string script_;
  RunOptions options_;
  Limits limits_;
  std::vector<std::pair<ShellOption, bool>> shell_options_;
  Outcome outcome_;
  uint64_t output_written_ = 0;
  size_t input_taken_ = 0;
  std::exception_ptr callback_error_;
  std::atomic<bool> done_ = false;
};

}  // namespace fuelsh
