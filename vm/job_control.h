// What starting and ending a child takes with --linux, beyond what ops_subshells.cpp does in every mode.
#pragma once

#include "vm/vm.h"

namespace fuelsh {

// False, after ending the shell as bash does, if `ulimit -u` allows no more processes.
bool may_fork(Vm& vm);

// Before `job`, a copy of `vm`, starts on `task`. With `is_pipeline` it only stands for the stages that it will start.
Ref<JobRecord> prepare_job(Vm& vm, Vm& job, Task& task, bool is_pipeline);
// After it has started. Gives `$!`, which of a pipeline is its last stage.
int await_job_start(Vm& vm, const Ref<Task>& task, JobRecord& record, int pid);
// Before a stage of a pipeline starts. `leader` is the first stage's pid.
void prepare_stage(Vm& vm, Vm& stage, Task& task, int leader);

// A foreground command has ended, by `signal` unless that is 0.
void finish_foreground(Vm& vm, int pid, int signal);
// The shell makes a program's redirections itself. This undoes those of the running one in `descriptors`.
void uncover_command(const Vm& vm, Descriptors& descriptors);

}  // namespace fuelsh
