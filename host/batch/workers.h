// The threads of a batch, for both the command and the library.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "host/batch/bundle.h"
#include "host/batch/job.h"
#include "host/batch/result_queue.h"

namespace fuelsh {

// Where jobs come from and results go. The threads call it themselves, so that no job is handed from one to another.
class BatchEnds {
 public:
  // One call at a time. It may block; false is the end, and stays so.
  virtual bool next_job(JobText& job) = 0;
  // Whether `next_job` is sure not to block. It is called in the same way.
  virtual bool has_job_ready() = 0;
  // From any thread, as each job ends.
  virtual void finished(std::string_view /*result*/) {}
  // One call at a time, with whole lines whose turn has come. It may block.
  virtual void deliver(std::string_view results) = 0;
  // Something was thrown, and the batch has stopped.
  virtual void failed(const std::exception& error) = 0;

 protected:
  ~BatchEnds() = default;
};

class Workers {
 public:
  Workers(JobRunner& runner, const BatchOptions& options);

  unsigned threads() const { return threads_; }
  // What each thread runs, until the jobs run out.
  void work(BatchEnds& ends);
  // Cancels the jobs that are running, and delivers no more.
  void stop();

 private:
  enum class Work : uint8_t { None, Job, Bundle };

  Work take(BatchEnds& ends, JobText& job, Bundle& bundle, uint64_t& order);
  bool read(BatchEnds& ends, JobText& job);
  void fill(BatchEnds& ends, Bundle& bundle, JobText& job);
  // Gives how many jobs that was.
  size_t set_aside_unanswered(const Bundle& bundle, uint64_t order);
  void run_bundle(BatchEnds& ends, Bundle& bundle, uint64_t order);
  void give(BatchEnds& ends, std::string& results, uint64_t order, uint64_t count, bool may_wait);

  static constexpr size_t kCacheLine = 64;

  JobRunner& runner_;
  const unsigned threads_;
  const bool unordered_;
  const bool makes_bundles_;

  alignas(kCacheLine) std::mutex input_mutex_;
  std::condition_variable bundle_ended_;
  std::map<uint64_t, JobText> set_aside_;  // jobs to be run singly, before any more are read
  uint64_t taken_ = 0;
  unsigned bundles_running_ = 0;
  bool input_ended_ = false;

  alignas(kCacheLine) std::mutex output_mutex_;
  std::condition_variable room_;
  ResultQueue early_;
};

}  // namespace fuelsh
