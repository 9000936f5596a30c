#include "host/isolate/process_pool.h"

#include <algorithm>
#include <cstring>
#include <thread>

#include "host/batch/cores.h"
#include "host/isolate/job_feed.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

using namespace std::chrono_literals;

constexpr auto kWorkAhead = 12ms;
constexpr auto kLongestNap = 4ms;
constexpr auto kShortestNap = 200us;
// After this long without a reply, a job is slow.
constexpr auto kQuiet = 20ms;
// A job's own timeout ends it, unless it is stuck where no fuel is charged. Its worker gets twice that, and this.
constexpr auto kGrace = 10s;
constexpr size_t kDeepest = 256;
// With less than this passing through a pipe, a nap will not leave it full or dry.
constexpr size_t kLightTraffic = 128 << 10;
constexpr size_t kMostWaitingBytes = 1 << 20;
constexpr unsigned kMostIdleDeaths = 1000;

// A request is the job's line number and then its text.
void answer_request(const JobRunner& runner, std::string request, std::string& reply) {
  JobText job;
  std::memcpy(&job.line, request.data(), sizeof job.line);
  job.text = std::move(request.erase(0, sizeof job.line));
  runner.answer(job, reply);
}

}  // namespace

ProcessPool::ProcessPool(const JobRunner& runner, const BatchOptions& options, const Confinement* confinement)
    : runner_(runner),
      unordered_(options.unordered),
      most_workers_(options.threads != 0 ? options.threads : usable_cores()),
      options_{
          [&runner](std::string request, std::string& reply) { answer_request(runner, std::move(request), reply); },
          needed_descriptors(options.sandbox), confinement} {
  load_allocator();
  add_worker();
}

void ProcessPool::work(BatchEnds& ends) {
  ends_ = &ends;
  JobFeed feed(ends, kDeepest * most_workers_);
  try {
    for (bool more = true;;) {
      more = more && refill(feed);
      deal();
      deliver();
      if (!more && answered_ == taken_) return;
      wait(more && waiting_.empty() && !early_.full() ? &feed : nullptr);
    }
  } catch (const std::exception& error) {
    ends.failed(error);
  }
}

// False at the end of the input.
bool ProcessPool::refill(JobFeed& feed) {
  if (waiting_.size() >= kDeepest * most_workers_ || waiting_bytes_ >= kMostWaitingBytes || early_.full()) return true;
  std::vector<JobText> jobs;
  const bool more = feed.take(jobs);
  for (JobText& job : jobs) {
    if (!job.problem.empty() || job.text.size() > kLongestJob) {
      std::string refusal;
      runner_.answer(job, refusal);  // which runs nothing
      accept(taken_++, refusal);
      continue;
    }
    waiting_bytes_ += job.text.size();
    waiting_.push_back({taken_++, std::move(job)});
  }
  return more;
}

void ProcessPool::deal() {
  // With no room for early results, only the job whose turn it is may start.
  const auto may_give = [&] { return !waiting_.empty() && (!early_.full() || early_.is_due(waiting_.front().order)); };
  // One each first, in case they are slow.
  for (size_t index = 0; may_give() && (index < workers_.size() || add_worker()); ++index) {
    if (workers_[index]->given.empty()) give(*workers_[index]);
  }
  for (const auto& worker : workers_) {
    if (early_.full() && worker->given.size() > 1) take_back(*worker);
    while (!early_.full() && may_give() && worker->given.size() < worker->depth &&
           worker->process.unsent_bytes() < kLightTraffic)
      give(*worker);
    worker->process.flush();
  }
}

void ProcessPool::give(Worker& worker) {
  Ticket ticket = std::move(waiting_.front());
  waiting_.pop_front();
  const JobText& job = ticket.job;
  waiting_bytes_ -= job.text.size();
  try {
    worker.process.send({{reinterpret_cast<const char*>(&job.line), sizeof job.line}, job.text});
  } catch (const std::bad_alloc&) {
    return abort_job(ticket, kHostOutOfMemory);
  }
  if (worker.given.empty()) {
    worker.heard = Clock::now();
    worker.silent = {};
    worker.patience.reset();
  }
  worker.given.push_back(std::move(ticket));
}

// When the host will start no more, the batch makes do with those that it has.
bool ProcessPool::add_worker() {
  if (workers_.size() >= most_workers_) return false;
  try {
    workers_.push_back(std::make_unique<Worker>(options_));
    return true;
  } catch (const Error&) {
    if (workers_.empty()) throw;
    most_workers_ = workers_.size();
    return false;
  }
}

void ProcessPool::take_back(Worker& worker) {
  for (size_t count = worker.process.take_back(); count > 0; --count) {
    Ticket& ticket = worker.given.back();
    waiting_bytes_ += ticket.job.text.size();
    waiting_.insert(std::ranges::upper_bound(waiting_, ticket.order, {}, &Ticket::order), std::move(ticket));
    worker.given.pop_back();
  }
  worker.depth = 1;
}

// Until there is something to do. `feed` is given when its jobs are wanted.
void ProcessPool::wait(const JobFeed* feed) {
  nap();
  watched_.clear();
  size_t longest_queue = 0;
  for (const auto& worker : workers_) {
    watched_.insert(watched_.end(), {worker->process.wait_to_receive(), worker->process.wait_to_flush()});
    longest_queue = std::max(longest_queue, worker->given.size());
  }
  if (feed != nullptr) watched_.push_back(feed->wait_to_take());
  const bool at_rest = longest_queue == 0 && feed != nullptr;
  const std::chrono::milliseconds most = longest_queue == 1 && !early_.full() ? 1s : kQuiet / 2;
  const Clock::time_point start = Clock::now();
  if (poll(watched_.data(), watched_.size(), at_rest ? -1 : static_cast<int>(most.count())) < 0 && errno != EINTR)
    fail_to("wait for", "the worker processes");
  // Any more than that, and this process was stopped, which is no fault of a job's.
  const Clock::duration waited = std::min<Clock::duration>(Clock::now() - start, most);

  bytes_heard_ = 0;
  for (size_t index = 0; index < workers_.size(); ++index) {
    Worker& worker = *workers_[index];
    if (watched_[2 * index].revents != 0) listen(worker);
    else if (!worker.given.empty()) watch_quiet(worker, waited);
  }
  std::erase_if(workers_, [](const auto& worker) { return !worker->process.ending().empty(); });
}

// Lets results gather, for as long as no worker will run out of jobs.
void ProcessPool::nap() const {
  Clock::duration length = waiting_.empty() || bytes_heard_ >= kLightTraffic ? 0ms : kLongestNap;
  for (const auto& worker : workers_) {
    if (worker->process.unsent_bytes() > 0) return;
    if (worker->silent >= kQuiet) continue;
    length = std::min(length, worker->pace * static_cast<int>(worker->given.size()) / 3);
    if (worker->given.size() < 3) return;
  }
  if (length >= kShortestNap) std::this_thread::sleep_for(length);
}

void ProcessPool::listen(Worker& worker) {
  int replies = 0;
  const size_t bytes = worker.process.receive([&](std::string_view result) {
    const Ticket& ticket = worker.given.front();
    if (result.starts_with('{') && result.find('\n') == result.size() - 1) accept(ticket.order, result);
    else abort_job(ticket, "the job's worker process sent nonsense");
    worker.given.pop_front();
    ++replies;
  });
  bytes_heard_ = std::max(bytes_heard_, bytes);
  if (replies > 0) {
    const Clock::time_point now = Clock::now();
    worker.pace = std::max<Clock::duration>((now - std::exchange(worker.heard, now)) / replies, 1us);
    worker.depth = std::min(static_cast<size_t>(kWorkAhead / worker.pace) + 1, kDeepest);
    worker.silent = {};
    worker.patience.reset();
  }
  if (!worker.process.ending().empty()) settle_after(worker);
}

void ProcessPool::watch_quiet(Worker& worker, Clock::duration waited) {
  worker.silent += waited;
  if (Clock::now() - worker.heard >= kQuiet && worker.given.size() > 1) take_back(worker);
  if (worker.silent < kGrace || worker.given.empty()) return;
  if (!worker.patience) {
    constexpr uint64_t kAsGoodAsForever = uint64_t{1} << 60;
    const std::chrono::nanoseconds timeout(std::min(runner_.timeout_of(worker.given.front().job), kAsGoodAsForever));
    worker.patience = 2 * timeout + kGrace;
  }
  if (worker.silent > *worker.patience) worker.process.kill("was killed, since it ran far past the job's timeout");
}

// Of a dead worker's jobs, only the one that it had started is lost.
void ProcessPool::settle_after(Worker& worker) {
  take_back(worker);
  const std::string why = "the job's worker process " + worker.process.ending();
  if (worker.given.empty() && ++idle_deaths_ > kMostIdleDeaths)
    throw Error("worker processes keep ending before they start a job; the last " + worker.process.ending());
  for (const Ticket& ticket : worker.given) abort_job(ticket, why);
}

void ProcessPool::abort_job(const Ticket& ticket, std::string_view why) {
  std::string result;
  append_aborted(result, ticket.job, why);
  accept(ticket.order, result);
}

void ProcessPool::accept(uint64_t order, std::string_view result) {
  ++answered_;
  idle_deaths_ = 0;
  ends_->finished(result);
  if (!unordered_ && !early_.claim(order)) return early_.hold(order, result);
  if (result.size() < kLightTraffic) {
    due_ += result;
  } else {
    deliver();
    ends_->deliver(result);
  }
  while (early_.take_due(due_)) {
    if (due_.size() >= kLightTraffic) deliver();
  }
}

void ProcessPool::deliver() {
  if (!due_.empty()) ends_->deliver(due_);
  recycle(due_);
}

}  // namespace fuelsh
