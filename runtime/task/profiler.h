// What the runtime tells whoever is profiling a run. A profiler reads the meter, and never charges it or waits.
#pragma once

#include <string_view>

namespace fuelsh {

class Task;

class Profiler {
 public:
  // The running task has started `task`.
  virtual void task_started(const Task& task) = 0;
  virtual void task_runs(const Task& task) = 0;
  virtual void task_ended(const Task& task) = 0;

  // A builtin, a utility, a host command or a script's file.
  virtual void enter_command(std::string_view name) = 0;
  // Ends what the running task last entered.
  virtual void leave() = 0;

 protected:
  ~Profiler() = default;
};

// Leaves what has just been entered, however the scope ends. The profiler may be null.
class ProfiledScope {
 public:
  explicit ProfiledScope(Profiler* profiler) : profiler_(profiler) {}
  ~ProfiledScope() {
    if (profiler_ != nullptr) profiler_->leave();
  }
  ProfiledScope(const ProfiledScope&) = delete;
  ProfiledScope& operator=(const ProfiledScope&) = delete;

 private:
  Profiler* profiler_;
};

}  // namespace fuelsh
