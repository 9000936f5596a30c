// A shell's children that run beside it: `&` jobs, coprocesses and process substitutions. A subshell starts with none.
//
// A job is known by its pid. It also has a number, for `%1`, until it has been waited for; a process substitution never
// has one. Once its task has ended only the status is kept, and that for the last kRemembered jobs at least, so a
// script may start all its work before it collects any:
//
//     for f in *; do work "$f" & pids+=($!); done; for pid in "${pids[@]}"; do wait "$pid" || echo failed; done
#pragma once

#include <span>

#include "runtime/base/map.h"
#include "runtime/state/names.h"
#include "runtime/task/scheduler.h"

namespace fuelsh {

class Jobs {
 public:
  static constexpr size_t kRemembered = 32768;

  void add(int pid, Ref<Task> task, bool numbered);
  bool has(int64_t pid) const;
  // The pid that %1, %%, %+ or %- stands for.
  std::optional<int> find(std::string_view name) const;
  size_t count_numbered() const { return pid_by_number_.size(); }

  // Waits for one that it has, and gives its status. That can be asked for again, by pid.
  int wait(Scheduler& scheduler, int pid);
  // The pid of one of these that has ended, or of any numbered job if there are no `pids`. It waits for one.
  std::optional<int> next_to_end(Scheduler& scheduler, std::span<const int> pids) const;
  // Waits for the numbered jobs and for `last`, and forgets every job.
  void wait_for_all(Scheduler& scheduler, int last);

  // bash unsets a coprocess's two variables when it has ended, and minds only the latest coprocess.
  struct Coprocess {
    int pid;
    Slot descriptors;
    Slot pid_variable;
  };
  void set_coprocess(Coprocess coprocess) { coprocess_ = coprocess; }
  const std::optional<Coprocess>& coprocess() const { return coprocess_; }

  // The job runs on, as a stranger.
  void forget(int pid);
  void forget_all() { *this = Jobs(); }

 private:
  struct Job {
    bool has_ended() const { return !task || task->finished(); }

    Ref<Task> task;  // null once `status` holds what it ended with
    int status = 0;
    int number = 0;
  };

  Job& job_of(int pid);
  void owe_search() const;
  void release_ended_tasks();

  Map<int, Job> by_pid_;
  Map<int, int> pid_by_number_;
  std::optional<Coprocess> coprocess_;  // until it has been waited for
  Vector<int> holding_tasks_;           // pids
  Vector<int> ended_;                   // pids, oldest first
  size_t next_release_ = 0;             // how large holding_tasks_ may grow
};

}  // namespace fuelsh
