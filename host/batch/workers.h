// The threads of a batch, for both the command and the library.
#pragma once

#include <condition_variable>
#include <mutex>

#include "host/batch/job.h"
#include "host/batch/result_queue.h"

namespace fuelsh {

// Where jobs come from and results go. The threads call it themselves, so that no job is handed from one to another.
class BatchEnds {
 public:
  // One call at a time. It may block; false is the end, and stays so.
  virtual bool next_job(JobText& job) = 0;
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
  bool take(BatchEnds& ends, JobText& job, uint64_t& order);
  void give(BatchEnds& ends, std::string& result, uint64_t order);

  static constexpr size_t kCacheLine = 64;

  JobRunner& runner_;
  const unsigned threads_;
  const bool unordered_;

  alignas(kCacheLine) std::mutex input_mutex_;
  uint64_t taken_ = 0;

  alignas(kCacheLine) std::mutex output_mutex_;
  std::condition_variable room_;
  ResultQueue early_;
};

}  // namespace fuelsh
