// The sandbox's processes and its memory, as ps, kill, free and /proc see them. Nothing here comes from the host.
#pragma once

#include "runtime/process/process.h"

namespace fuelsh {

// It stands for a container's first process, which adopts orphans and ignores every signal. Nothing runs in it.
inline constexpr int kInitPid = 1;
inline constexpr size_t kLongestProcessName = 15;
inline constexpr int64_t kTicksPerSecond = 100;
inline constexpr std::string_view kKernelRelease = "6.1.0-fuelsh";
inline constexpr std::string_view kKernelVersion = "#1 SMP";

struct ProcessFacts {
  // The command line with spaces between its words, and no control characters.
  String shown_command() const;

  int pid = kInitPid;
  int parent = 0;
  int group = kInitPid;
  int session = kInitPid;
  uint32_t user_id = 0;
  uint32_t group_id = 0;
  char state = 'S';
  bool is_fork = false;  // a subshell, which has run no program of its own
  Nanoseconds started = 0;
  Nanoseconds cpu_time = 0;
  uint64_t resident = 0;  // in KiB
  uint64_t pending = 0;
  uint64_t ignored = 0;
  uint64_t caught = 0;
  String name = "init";
  String path = "/sbin/init";
  String words{"/sbin/init", sizeof "/sbin/init"};  // a NUL ends each
};

// In the order of their pids. No other task runs meanwhile.
Vector<ProcessFacts> list_processes(Kernel& kernel);
std::optional<ProcessFacts> find_process_facts(Kernel& kernel, int pid);
// Gives jobs that have just been started the time that they would have had on Linux, while `ps` was being loaded.
void let_jobs_start(Scheduler& scheduler);

// As the system call: 0 is the sender's group, -1 all others, and any other negative number a group.
Errno send_signal(Process& sender, int64_t pid, int signal);

// In KiB. The total is the run's limit.
struct MemoryFacts {
  uint64_t total;
  uint64_t used;
  uint64_t free;
};
MemoryFacts memory_facts(const Scheduler& scheduler);
// How long ago the sandbox was made.
Nanoseconds uptime_of(const Scheduler& scheduler);

}  // namespace fuelsh
