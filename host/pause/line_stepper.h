// Stops a run before the lines that the host asks for. It rides on the profiler's copy of the dispatch loop, and only
// holds the run, so a run that is debugged has the output and the bill of one that is not.
#pragma once

#include <fuelsh/sandbox.hpp>
#include <set>
#include <unordered_map>

#include "host/profile/sources.h"

namespace fuelsh {

class LineStepper final : public CodeProfiler {
 public:
  // `profiler`, if any, hears all that it would have.
  LineStepper(Scheduler& scheduler, CodeProfiler* profiler, std::string_view name, std::string_view script,
              std::string directory);

  void set_breakpoints(std::string_view file, const std::vector<int>& lines);
  uint64_t lines_reached() const { return lines_reached_; }
  bool is_stopped() const { return stopped_; }
  // While it is stopped.
  int line() const { return task_->levels.back().line; }
  const std::string& file() const { return sources_[task_->levels.back().file].path; }
  std::vector<Locator::Call> call_stack() const;
  // The text of a file that has run, or null.
  const std::string* source_of(std::string_view file) const;

  std::optional<StepTo> wanted;  // by the step in progress, besides breakpoints
  uint64_t stop_at = 0;          // a count of lines reached

 private:
  // One frame, builtin or utility that is running.
  struct Level {
    std::optional<size_t> code;  // the file that its own code is in, if that is known
    // The last command that was reached. Code that is in no file, such as an eval's, stays at the one that led to it.
    size_t file = 0;
    int line = 0;
    size_t pc = 0;
    bool is_new = true;  // it has reached no line since its function or file began
    int depth = 0;
    bool in_frame = false;
    bool opened_call = false;
  };
  struct TaskState {
    std::vector<Level> levels{1};
    std::vector<Locator::Call> calls;  // outermost first
  };

  void task_started(const Task& task) override;
  void task_runs(const Task& task) override;
  void task_ended(const Task& task) override;
  void enter_command(std::string_view name) override;
  void enter_function(std::string_view name) override;
  void enter_frame(const Frame& frame) override;
  void enter_next_command(const Frame& frame) override;
  void paying_for(const Frame& frame, const Instruction* first) override;
  void leave() override;
  void before_command(const Frame& frame) override;

  Level& enter_level();
  std::string path_of(std::string_view file) const;
  bool should_stop(const Level& level) const;

  Scheduler& scheduler_;
  CodeProfiler* const profiler_;
  const std::string directory_;
  Sources sources_;
  std::map<std::string, std::set<int>> breakpoints_;  // by path
  TaskState no_task_;
  std::unordered_map<const Task*, TaskState> tasks_;
  TaskState* task_ = &no_task_;
  uint64_t lines_reached_ = 0;
  int depth_of_last_stop_ = 0;
  bool stopped_ = false;
};

}  // namespace fuelsh
