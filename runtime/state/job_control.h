// What bash says about its jobs, and how a script names them, with --linux.
//
// A job that has ended keeps its number until it has been reported. `jobs` and `wait` report it. So does the end of any
// foreground command, if a signal ended the job or the shell runs a -c string:
//
//     (exit 3) & sleep 1; jobs      # "Exit 3" from a script's file, and nothing from bash -c
#pragma once

#include "runtime/state/shell.h"

namespace fuelsh {

// The table that `jobs` lists. `$(jobs -p)` and `jobs | wc -l` see their parent's.
Jobs& visible_jobs(Shell& shell);

struct FoundJob {
  std::optional<int> pid;
  bool is_ambiguous = false;
};
// %1, %%, %+, %-, %start or %?part. `jobs`, `fg` and `bg` also take these without the first %.
FoundJob find_job(Shell& shell, const Jobs& jobs, std::string_view spec);
// The same, after saying what is wrong.
std::optional<int> require_job(Shell& shell, const Jobs& jobs, std::string_view spec);

// One shell's view of a table of jobs, at one moment.
class JobListing {
 public:
  JobListing(Shell& shell, const Jobs& jobs);

  // Only a shell with job control knows that a job is stopped.
  JobState state_of(int pid) const;
  // 0 if there is none.
  int current() const { return current_; }
  int previous() const { return previous_; }
  char mark_of(int pid) const { return pid == current_ ? '+' : pid == previous_ ? '-' : ' '; }
  // As `jobs` prints it.
  String line(int pid, bool with_pids) const;

 private:
  Shell& shell_;
  const Jobs& jobs_;
  int current_ = 0;
  int previous_ = 0;
};

// Tells stderr what bash would of one job, which has ended or is stopped.
void announce_job(Shell& shell, int pid);
// After a foreground command: announces the jobs that are due, and takes the numbers of those that have ended.
void report_jobs(Shell& shell);
// What bash says when a signal has ended a command. It may be nothing.
String death_notice(Shell& shell, int pid, int signal, bool in_foreground, FunctionRef<String()> command);

// To its process group if it has one, or else to each of its processes. TERM and HUP also wake a job that is stopped.
Errno signal_job(Shell& shell, int pid, int signal);

}  // namespace fuelsh
