// The library's batch: the workers, between a queue of jobs and a queue of results.
#include <pthread.h>

#include <deque>
#include <thread>

#include "host/batch/workers.h"

namespace fuelsh {
namespace {

// How many forks lie between the first process that made a batch and this one.
unsigned generation() {
  static constinit unsigned forks = 0;
  [[maybe_unused]] static const int counting = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks;
}

}  // namespace

class BatchState final : BatchEnds {
 public:
  explicit BatchState(const BatchOptions& options)
      : runner_(options.sandbox, options.timing, options.setup), workers_(runner_, options) {}
  ~BatchState() {
    {
      const std::lock_guard lock(mutex_);
      closing_ = true;
    }
    job_came_.notify_all();
    result_taken_.notify_all();
    workers_.stop();
    threads_.clear();
  }

  // A forked child has none of the threads, and has the locks in whatever state they were.
  bool is_inherited() const { return generation_ != generation(); }
  BatchState& own() {
    if (is_inherited()) throw Error("the batch belongs to the process that this one was forked from");
    return *this;
  }

  bool full() {
    const std::lock_guard lock(mutex_);
    return submitter_waits_ = holds(1);
  }

  void submit(JobText job) {
    const std::lock_guard lock(mutex_);
    if (threads_.size() < std::min<size_t>(workers_.threads(), pending_ + 1) && !out_of_threads_) add_thread();
    job_bytes_ += jobs_.emplace_back(std::move(job)).text.size();
    ++pending_;
    job_came_.notify_one();
  }

  size_t pending() {
    const std::lock_guard lock(mutex_);
    return pending_;
  }

  std::optional<std::string> take(uint64_t timeout_ns) {
    constexpr uint64_t kAsGoodAsForever = uint64_t{1} << 60;
    std::unique_lock lock(mutex_);
    const auto settled = [&] { return !results_.empty() || pending_ == 0 || !failure_.empty(); };
    if (timeout_ns >= kAsGoodAsForever) news_.wait(lock, settled);
    else if (timeout_ns > 0)
      news_.wait_for(lock, std::chrono::nanoseconds(timeout_ns), [&] { return settled() || wants_jobs(); });
    if (results_.empty()) {
      if (!failure_.empty()) throw Error(failure_);
      if (wants_jobs()) submitter_waits_ = false;
      return std::nullopt;
    }
    std::string result = std::move(results_.front());
    results_.pop_front();
    result_bytes_ -= result.size();
    if (--pending_ == 0) news_.notify_all();
    if (result_bytes_ < kMostBytes) result_taken_.notify_one();
    return result;
  }

 private:
  // Some milliseconds of small jobs, so that whoever submits them seldom has to take a core from a worker.
  static constexpr size_t kJobsAThread = Bundle::kMostJobs;
  static constexpr size_t kMostBytes = 16 << 20;

  // When the host will start no more, the batch makes do with those that it has.
  void add_thread() {
    try {
      threads_.emplace_back([this] { workers_.work(*this); });
    } catch (const std::system_error& error) {
      if (threads_.empty()) throw Error(std::string("cannot start a thread: ") + error.what());
      out_of_threads_ = true;
    }
  }

  // Whether the queues hold at least one part in `parts` of what they should.
  bool holds(size_t parts) const {
    const size_t count = jobs_.size() + results_.size();
    return count * parts >= kJobsAThread * workers_.threads() || (job_bytes_ + result_bytes_) * parts >= kMostBytes;
  }
  // Behind a slow job no result comes, and yet the other threads need more to do.
  bool wants_jobs() const { return submitter_waits_ && !holds(2); }

  bool next_job(JobText& job) override {
    std::unique_lock lock(mutex_);
    job_came_.wait(lock, [&] { return !jobs_.empty() || closing_; });
    if (closing_) return false;
    job = std::move(jobs_.front());
    jobs_.pop_front();
    job_bytes_ -= job.text.size();
    if (wants_jobs()) news_.notify_all();
    return true;
  }

  bool has_job_ready() override {
    const std::lock_guard lock(mutex_);
    return !jobs_.empty();
  }

  void deliver(std::string_view results) override {
    std::unique_lock lock(mutex_);
    result_taken_.wait(lock, [&] { return result_bytes_ < kMostBytes || closing_; });
    for_each_line(results, [&](std::string_view line) {
      result_bytes_ += results_.emplace_back(line.substr(0, line.size() - 1)).size();
    });
    news_.notify_all();
  }

  void failed(const std::exception& error) override {
    const std::lock_guard lock(mutex_);
    failure_ = std::string("the batch has stopped: ") + error.what();
    news_.notify_all();
  }

  const unsigned generation_ = generation();
  JobRunner runner_;
  Workers workers_;
  std::mutex mutex_;
  std::condition_variable job_came_;
  std::condition_variable result_taken_;
  std::condition_variable news_;  // for whoever takes
  std::deque<JobText> jobs_;
  std::deque<std::string> results_;
  size_t job_bytes_ = 0;
  size_t result_bytes_ = 0;
  size_t pending_ = 0;
  bool submitter_waits_ = false;
  bool closing_ = false;
  bool out_of_threads_ = false;
  std::string failure_;
  std::vector<std::jthread> threads_;
};

Batch::Batch(BatchOptions options) : state_(std::make_unique<BatchState>(options)) {}
Batch::~Batch() {
  if (state_->is_inherited()) std::ignore = state_.release();
}

bool Batch::full() const { return state_->own().full(); }
void Batch::submit(std::string job, uint64_t line, std::string problem) {
  state_->own().submit({std::move(job), line, std::move(problem)});
}
size_t Batch::pending() const { return state_->own().pending(); }
std::optional<std::string> Batch::take(uint64_t timeout_ns) { return state_->own().take(timeout_ns); }

}  // namespace fuelsh
