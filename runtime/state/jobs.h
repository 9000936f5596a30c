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

struct JobState {
  enum Kind : uint8_t { Running, Stopped, Ended };

  Kind kind = Running;
  int status = 0;
  int signal = 0;  // which stopped it or ended it
};

// What job control knows of a numbered job. Only --linux keeps one.
struct JobRecord : Counted {
  struct Member {
    int pid;
    Ref<Task> task;  // null once the job has ended
  };

  virtual ~JobRecord() = default;
  virtual String command() const = 0;

  Vector<Member> members;  // the stages of a pipeline, or the job's one process
  Value directory;
  int group = 0;  // its own process group, if it was started under `set -m`
  int killed_by = 0;
  std::optional<JobState::Kind> reported;
  bool in_foreground = false;
};

// What kind of subshell a shell is, where job control cares.
struct JobRole {
  enum Place : uint8_t { kElsewhere, kSubstitution, kStage };

  Ref<JobRecord> pipeline;  // the job whose stages are all that this subshell is for
  Place place = kElsewhere;
  bool monitors = false;  // it has run `set -m` itself
  bool is_quiet = false;  // within `$( )`, where bash does not say how commands ended
};

class Jobs {
 public:
  static constexpr size_t kRemembered = 32768;

  void add(int pid, Ref<Task> task, bool numbered, Ref<JobRecord> record = nullptr);
  bool has(int64_t pid) const;
  // The pid that %1, %%, %+ or %- stands for.
  std::optional<int> find(std::string_view name) const;
  size_t count_numbered() const { return pid_by_number_.size(); }

  // For job control. Each `pid` is one that it has.
  Vector<int> numbered() const;
  std::optional<int> next_numbered(int after) const;
  int number_of(int pid) const;  // 0 if it has none
  // The job of which this is a stage.
  std::optional<int> find_stage(int64_t pid) const;
  JobRecord* record_of(int pid) const { return find_job(pid).record.get(); }
  Task* task_of(int pid) const { return find_job(pid).task.get(); }
  JobState state_of(int pid) const;
  // The numbered jobs that are stopped, and those that have ended since the last call.
  Vector<int> take_changed();
  void take_number(int pid) { pid_by_number_.erase(std::exchange(job_of(pid).number, 0)); }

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
    Ref<JobRecord> record;
    int status = 0;
    int number = 0;
  };

  Job& job_of(int pid);
  const Job& find_job(int pid) const;
  void owe_search() const;
  void release_ended_tasks();

  Map<int, Job> by_pid_;
  Map<int, int> pid_by_number_;
  std::optional<Coprocess> coprocess_;  // until it has been waited for
  Vector<int> holding_tasks_;           // pids
  Vector<int> ended_;                   // pids, oldest first
  Vector<int> watched_;                 // the pids of jobs with records that had not ended when last seen
  size_t next_release_ = 0;             // how large holding_tasks_ may grow
};

}  // namespace fuelsh
