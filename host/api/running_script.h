// One run of a sandbox: its task, its standard streams and its outcome.
#pragma once

#include "host/api/mailbox.h"
#include "host/api/sandbox_core.h"
#include "host/pause/callback.h"
#include "host/pause/stowed_stack.h"

namespace fuelsh {

inline constexpr int kTrapStatus = 125;
inline constexpr Nanoseconds kLongestPoll = kSecond / 20;

class Journal;
class LineStepper;
class OutputClipper;
class PlainLocale;
class Recorder;
struct Checkpoint;

// A run's files, for its host to read (host/pause/inspection.cpp).
class RunFiles final : public FileAccess {
 public:
  explicit RunFiles(RunningScript& run) : run_(run) {}

 private:
  void visit_files(const std::function<void(Files&)>& visit) override;
  void serve(const FileRequest& request, const std::function<void(Files&)>& visit) override;

  RunningScript& run_;
};

class RunningScript {
 public:
  // `compiled`, if given, stands for the script.
  RunningScript(std::shared_ptr<SandboxCore> core, std::string script, BytecodePointer compiled, RunOptions options);
  ~RunningScript();
  RunningScript(const RunningScript&) = delete;
  RunningScript& operator=(const RunningScript&) = delete;

  // The one whose task is calling, or null if the host is.
  static RunningScript* of_caller();

  Step step(uint64_t fuel);
  int64_t sleep_ns() const;
  int64_t due_ns() const;
  // For news, or until the run is due, but for no longer than this.
  void wait(Nanoseconds most = kLongestPoll);
  // Made when it is first needed, which must be before another thread can know of the run.
  const std::shared_ptr<Mailbox>& mailbox();
  // Keeps other threads out, for as long as the host steps the run or looks at its tasks.
  std::unique_lock<std::recursive_mutex> take_turn();
  // From a task: runs the host's code on the host's stack. An exception cancels the run, and comes out of `step`.
  void call_host(FunctionRef<void()> call, std::shared_ptr<DeferredVerdict>* deferred = nullptr);
  // The same for a callback that may use Run::defer. If it does, this holds the run, and gives what it came to.
  std::optional<Verdict> call_deferrable(FunctionRef<void()> call);
  // Cancels the run. The exception comes out of `step`.
  void fail(std::exception_ptr error);
  uint64_t fuel_left() const;
  Meter& meter() const { return core_->meter; }
  bool is_stepping() const { return stepping_; }
  uint64_t fuel() const { return done_ ? outcome_.fuel : static_cast<uint64_t>(scheduler().fuel_billed()); }
  Scheduler& scheduler() const { return core_->guest->kernel.scheduler; }
  bool takes_fed_input() const { return options_.input_stays_open; }
  bool done() const { return done_; }
  Outcome& outcome() { return outcome_; }

  // The host will step it, rather than `Sandbox::run`, so the options for that take effect.
  void hand_to_host();
  // Null unless the run is recorded. Whatever comes from outside goes through it, or else refuses checkpoints.
  Journal* journal() const { return journal_.get(); }
  // host/pause/resume.cpp
  void record(Checkpoint saved);
  void replay(Checkpoint saved, bool in_steps);
  std::string checkpoint();
  void refuse_checkpoints(std::string reason);
  // host/pause/line_stepper.cpp
  LineStepper& stepper() const;
  uint64_t lines_reached() const;
  // host/pause/inspection.cpp
  FileAccess& files() { return files_; }
  const LineStepper* stopped_stepper() const;
  std::string shown_file(std::string file) const;
  std::vector<StackFrame> shown_calls(const std::vector<Locator::Call>& calls) const;

 private:
  friend class Inspection;
  friend class MainTask;
  friend class HostStream;

  void begin();
  Status run_main();
  Errno write(int fd, std::string_view text);
  bool pass_on(int fd, std::string_view text);
  Result<Bytes> read(Nanoseconds deadline);
  bool take_fed_input();
  RunState step_scheduler(int64_t fuel);
  void debug();
  void begin_step();
  void give_back_stacks(RunState state);
  void end_step(RunState state);
  void finish();
  void tidy_sandbox();
  void begin_turn();
  void end_turn();
  void note_if_shell_ended();
  Errno write_past_limit(int fd, std::string_view text);
  Errno deliver(int fd, std::string_view text);
  bool finish_truncated_output();
  bool awaits_last_write();
  Trap& report_trap(TrapKind kind, int line);
  std::string trap_message(TrapKind kind) const;

  std::shared_ptr<SandboxCore> core_;
  std::string script_;
  BytecodePointer compiled_;
  std::shared_ptr<Mailbox> mailbox_;
  std::unique_ptr<Recorder> recorder_;
  std::unique_ptr<Journal> journal_;
  std::unique_ptr<LineStepper> stepper_;
  StowedStack stowed_;
  RunFiles files_{*this};
  RunOptions options_;
  Limits limits_;
  std::vector<std::pair<ShellOption, bool>> shell_options_;
  Outcome outcome_;
  uint64_t output_room_;                         // for what is delivered as it comes
  std::unique_ptr<OutputClipper> clipper_;       // once there is more
  std::shared_ptr<DeferredVerdict> last_write_;  // of the end that it kept, if the host has deferred that
  int inherited_tasks_ = 0;
  size_t input_taken_ = 0;
  std::exception_ptr callback_error_;
  PlainLocale* locale_ = nullptr;  // of the step in progress
  uint64_t uncounted_memory_ = 0;  // that a fork shares, and that its limit leaves out
  Nanoseconds last_step_end_ = 0;  // by the steady clock, with `timeout_while_stepping`
  bool is_hosts_ = false;
  bool exit_is_due_ = false;  // the `at_exit` hook has yet to be called
  bool stepping_ = false;
  bool done_ = false;
};

}  // namespace fuelsh
