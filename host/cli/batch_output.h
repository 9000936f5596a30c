// The file of -o, and carrying it on with --resume.
#pragma once

#include <chrono>
#include <functional>

#include "host/batch/job_source.h"
#include "host/cli/arguments.h"
#include "host/cli/batch_checkpoint.h"
#include "host/cli/host_io.h"

namespace fuelsh::cli {

// A job always gives the same result, so results in the file are checked by running their jobs again. The checkpoint
// only spares that work for the ones that it vouches for. Nothing is written until all have been checked.
class ResultFile {
 public:
  explicit ResultFile(const CommandLine& command);

  // It was there already, so an earlier run made it, and may have died of one of the jobs.
  bool is_resumed() const { return resumed_; }
  bool has_errors() const { return has_errors_; }

  // Takes from `jobs` those that the checkpoint covers, and shows `kept` their results.
  void skip_finished(JobSource& jobs, const std::function<void(std::string_view result)>& kept);
  // These two may be called at the same time, each by one thread and in the jobs' order.
  void job_taken(const JobText& job);
  void write(std::string_view results);
  void finish();

 private:
  using Clock = std::chrono::steady_clock;

  enum class Maker : uint8_t {
    Unknown,
    ThisRelease,
    AnotherRelease,  // of this very batch, so that what is past its checkpoint can be replaced
  };

  // The next line that the file held at the start; empty after the last.
  std::string_view next_old_line();
  bool read_old_text();
  void rewind();
  bool holds_results_of(const Checkpoint& saved);
  bool skip_jobs_of(const Checkpoint& saved, JobSource& jobs);
  // False if the old line, and all after it, must make way for the new results.
  bool may_keep(std::string_view old_line, std::string_view result);
  void drop_the_rest();
  void note_mixed_bills();
  void count_result(std::string_view line);
  [[noreturn]] void refuse(const std::string& reason) const;

  const CommandLine& command_;
  std::string path_;
  std::string checkpoint_path_;
  bool resumed_;
  OwnedFile file_;
  bool keeps_checkpoint_ = false;

  std::string old_text_;
  size_t old_at_ = 0;
  bool old_text_ended_ = false;
  bool checking_ = false;
  Maker maker_ = Maker::Unknown;
  bool has_errors_ = false;

  Checkpoint taken_;    // of the jobs handed out; it has no results
  Checkpoint written_;  // of the results in the file; its hash of the jobs is the marked one
  uint64_t bytes_written_ = 0;
  // The reader marks a job about once a second. When its result is written, so is a checkpoint.
  Clock::time_point next_mark_;
  uint64_t marked_hash_ = 0;
  std::atomic<uint64_t> marked_count_ = 0;
};

}  // namespace fuelsh::cli
