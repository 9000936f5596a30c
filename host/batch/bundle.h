// Consecutive jobs that one thread runs with like ones together.
//
// A small job passes once through far more code than the processor's caches and branch predictors hold, so it is a
// third quicker after another that ran the same commands. A job that proves slow is given up, to be run again in its
// turn, so no result waits long for a later job.
#pragma once

#include <vector>

#include "host/batch/job.h"

namespace fuelsh {

class Bundle {
 public:
  static constexpr size_t kFewestJobs = 16;
  static constexpr size_t kMostJobs = 1024;

  // It takes its memory now, since a job may later leave the host with none.
  Bundle();

  size_t size() const { return entries_.size(); }
  // A larger one gains nothing, and is better not copied.
  static bool suits(const JobText& job) { return job.text.size() <= kLargestJob; }
  // Each bundle has room for more jobs than the last, for as long as they are quick.
  bool has_room() const { return size() < most_jobs_ && jobs_.size() < kMostJobBytes; }
  void add(const JobText& job);

  // Runs the quick ones, and shows each result to `finished`.
  void run(const JobRunner& runner, FunctionRef<void(std::string_view result)> finished);
  // These count jobs from the bundle's first.
  void each_unanswered(FunctionRef<void(size_t index, JobText job)> visit) const;
  void each_stretch(FunctionRef<void(size_t index, size_t count, std::string& results)> visit);
  void clear();

 private:
  static constexpr size_t kFirstJobs = 64;
  static constexpr size_t kMostJobBytes = 1 << 20;
  static constexpr size_t kLargestJob = kMostJobBytes / kFewestJobs;
  static constexpr size_t kMostResultBytes = 512 << 10;

  struct Entry {
    uint64_t line;
    std::string problem;
    size_t job_start;
    size_t job_size;
    size_t result_start = 0;
    size_t result_size = 0;  // 0 while it is unanswered
  };

  void copy_job(const Entry& entry, JobText& job) const;

  std::vector<Entry> entries_;
  std::vector<std::pair<uint64_t, Entry*>> by_likeness_;
  std::string jobs_;
  std::string results_;
  std::string stretch_;
  size_t most_jobs_ = kFirstJobs;
};

}  // namespace fuelsh
