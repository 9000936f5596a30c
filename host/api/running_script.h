// One run of a sandbox: its task, its standard streams and its outcome.
#pragma once

#include "host/api/mailbox.h"
#include "host/api/sandbox_core.h"

namespace fuelsh {

inline constexpr int kTrapStatus = 125;

class PlainLocale;
class Recorder;

class RunningScript {
 public:
  // `compiled`, if given, stands for the script.
  RunningScript(std::shared_ptr<SandboxCore> core, std::string script, BytecodePointer compiled, RunOptions options);
  ~RunningScript();
  RunningScript(const RunningScript&) = delete;
  RunningScript& operator=(const RunningScript&) = delete;

  Step step(uint64_t fuel);
  int64_t sleep_ns() const;
  void wait();
  // Made when it is first needed, which must be before another thread can know of the run.
  const std::shared_ptr<Mailbox>& mailbox();
  // From a task: runs the host's code on the host's stack. An exception cancels the run, and comes out of `step`.
  void call_host(FunctionRef<void()> call);
  uint64_t fuel() const { return done_ ? outcome_.fuel : static_cast<uint64_t>(scheduler().fuel_billed()); }
  Scheduler& scheduler() const { return core_->guest->kernel.scheduler; }
  bool takes_fed_input() const { return options_.input_stays_open; }
  bool done() const { return done_; }
  Outcome& outcome() { return outcome_; }

 private:
  friend class MainTask;
  friend class HostStream;

  void begin();
  Status run_main();
  Errno write(int fd, std::string_view text);
  Result<Bytes> read(Nanoseconds deadline);
  bool take_fed_input();
  RunState step_scheduler(int64_t fuel);
  void finish();
  void tidy_sandbox();
  Trap& report_trap(TrapKind kind, int line);
  std::string trap_message(TrapKind kind) const;

  std::shared_ptr<SandboxCore> core_;
  std::string script_;
  BytecodePointer compiled_;
  std::shared_ptr<Mailbox> mailbox_;
  std::unique_ptr<Recorder> recorder_;
  RunOptions options_;
  Limits limits_;
  std::vector<std::pair<ShellOption, bool>> shell_options_;
  Outcome outcome_;
  uint64_t output_written_ = 0;
  size_t input_taken_ = 0;
  std::exception_ptr callback_error_;
  PlainLocale* locale_ = nullptr;  // of the step in progress
  bool stepping_ = false;
  bool done_ = false;
};

}  // namespace fuelsh
