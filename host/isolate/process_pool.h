// A batch on worker processes, which outlives any of them.
//
// One thread deals the jobs out and puts the results in order. Waking a process costs about as much as a small job, so
// each worker is kept a few milliseconds' work ahead, and this thread naps while they all have enough. When a worker
// goes quiet, the jobs that wait behind its slow one are taken back for the others.
#pragma once

#include <chrono>
#include <deque>

#include "host/batch/workers.h"
#include "host/isolate/worker_process.h"

namespace fuelsh {

class JobFeed;

class ProcessPool {
 public:
  // Starts the first worker, and throws Error if it cannot. Without a confinement, workers only contain crashes.
  ProcessPool(const JobRunner& runner, const BatchOptions& options, const Confinement* confinement);

  // On the thread that made the pool, until the jobs run out. `ends.failed` must not return.
  void work(BatchEnds& ends);

 private:
  using Clock = std::chrono::steady_clock;

  struct Ticket {
    uint64_t order;
    JobText job;
  };

  struct Worker {
    explicit Worker(const WorkerOptions& options) : process(options) {}

    WorkerProcess process;
    std::deque<Ticket> given;
    size_t depth = 1;                         // how many jobs it should have
    Clock::duration pace{};                   // what each has lately taken
    Clock::time_point heard;                  // when it last replied, or was given work while it had none
    Clock::duration silent{};                 // since then, less any time for which this thread was not listening
    std::optional<Clock::duration> patience;  // with its present job
  };

  bool refill(JobFeed& feed);
  void deal();
  void give(Worker& worker);
  bool add_worker();
  void take_back(Worker& worker);
  void wait(const JobFeed* feed);
  void nap() const;
  void listen(Worker& worker);
  void watch_quiet(Worker& worker, Clock::duration waited);
  void settle_after(Worker& worker);
  void abort_job(const Ticket& ticket, std::string_view why);
  void accept(uint64_t order, std::string_view result);
  void deliver();

  const JobRunner& runner_;
  const bool unordered_;
  size_t most_workers_;
  WorkerOptions options_;
  std::vector<std::unique_ptr<Worker>> workers_;
  BatchEnds* ends_ = nullptr;

  std::deque<Ticket> waiting_;  // in order
  size_t waiting_bytes_ = 0;
  uint64_t taken_ = 0;
  uint64_t answered_ = 0;
  unsigned idle_deaths_ = 0;  // since the last result
  size_t bytes_heard_ = 0;    // at the last wait, from the worker that sent most
  std::vector<pollfd> watched_;
  ResultQueue early_;
  std::string due_;
};

}  // namespace fuelsh
