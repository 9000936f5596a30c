// The progress line and the summary, for a terminal on stderr.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "host/batch/job_source.h"
#include "host/cli/batch_tally.h"

namespace fuelsh::cli {

// Any thread may call it.
class Progress {
 public:
  // The line is not `live` when someone is typing the jobs.
  explicit Progress(bool live);
  ~Progress();

  // A result from an earlier run, which counts towards all but the rate.
  void add_kept(std::string_view result);
  // The jobs start now.
  void begin(const JobSource& jobs);
  // From the thread that has just taken a job.
  void job_taken(const JobSource& jobs);
  void add(std::string_view result);
  // Takes the line off the screen for as long as the lock is held.
  std::unique_lock<std::mutex> hide();
  void print_summary();

 private:
  using Clock = std::chrono::steady_clock;

  void keep_drawing();
  std::string describe();
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  // Under the reader's own lock.
  uint64_t taken_ = 0;
  double fraction_at_start_ = 0;
  std::atomic<bool> wants_estimate_ = false;
  std::atomic<double> estimated_jobs_ = 0;  // in this run; 0 if not known

  std::mutex mutex_;
  std::condition_variable closed_;
  Tally tally_;
  uint64_t kept_ = 0;
  Clock::time_point start_ = Clock::now();
  bool live_;
  bool shown_ = false;
  std::thread drawer_;
};

}  // namespace fuelsh::cli
