#include "host/batch/workers.h"

#include <sys/resource.h>

#include <algorithm>

#include "host/batch/cores.h"

namespace fuelsh {
namespace {

// Under `ulimit -d` or `-v`, the threads' own stacks and heaps must not take all that the jobs were to have.
unsigned threads_within_memory(unsigned wanted) {
  constexpr rlim_t kForEach = 128 << 20;
  for (const auto resource : {RLIMIT_DATA, RLIMIT_AS}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      wanted = static_cast<unsigned>(std::clamp<rlim_t>(limit.rlim_cur / kForEach, 1, wanted));
  }
  return wanted;
}

}  // namespace

Workers::Workers(JobRunner& runner, const BatchOptions& options)
    : runner_(runner),
      threads_(threads_within_memory(options.threads != 0 ? options.threads : usable_cores())),
      unordered_(options.unordered),
      makes_bundles_(!unordered_ && runner.hides_order()) {}

void Workers::work(BatchEnds& ends) {
  try {
    JobText job;
    Bundle bundle;
    std::string result;
    uint64_t order = 0;
    for (Work next{}; (next = take(ends, job, bundle, order)) != Work::None; recycle(job.text), recycle(result)) {
      if (next == Work::Bundle) {
        run_bundle(ends, bundle, order);
        continue;
      }
      runner_.answer(job, result);
      ends.finished(result);
      give(ends, result, order, 1, true);
    }
  } catch (const std::exception& error) {
    ends.failed(error);
    stop();
  }
}

void Workers::stop() {
  runner_.cancel();
  const std::lock_guard lock(output_mutex_);
  room_.notify_all();
}

Workers::Work Workers::take(BatchEnds& ends, JobText& job, Bundle& bundle, uint64_t& order) {
  constexpr std::chrono::milliseconds kBetweenLooks(1);
  std::unique_lock lock(input_mutex_);
  while (!runner_.cancelled()) {
    if (!set_aside_.empty()) {
      auto first = set_aside_.extract(set_aside_.begin());
      order = first.key();
      job = std::move(first.mapped());
      return Work::Job;
    }
    // Another thread may yet set slow jobs aside, so this one must neither end nor block.
    if (bundles_running_ > 0 && (input_ended_ || !ends.has_job_ready())) {
      bundle_ended_.wait_for(lock, kBetweenLooks);
      continue;
    }
    if (input_ended_) break;
    order = taken_;
    if (!read(ends, job)) continue;
    if (!makes_bundles_ || !Bundle::suits(job) || !ends.has_job_ready()) return Work::Job;
    fill(ends, bundle, job);
    if (bundle.size() >= Bundle::kFewestJobs) {
      ++bundles_running_;
      return Work::Bundle;
    }
    set_aside_unanswered(bundle, order);
    bundle.clear();
  }
  return Work::None;
}

bool Workers::read(BatchEnds& ends, JobText& job) {
  input_ended_ = !ends.next_job(job);
  if (!input_ended_) ++taken_;
  return !input_ended_;
}

// With `job`, and those that can be read after it without waiting.
void Workers::fill(BatchEnds& ends, Bundle& bundle, JobText& job) {
  bundle.add(job);
  while (bundle.has_room() && ends.has_job_ready() && read(ends, job)) {
    if (!Bundle::suits(job)) {
      set_aside_.emplace(taken_ - 1, std::exchange(job, {}));
      return;
    }
    bundle.add(job);
  }
}

size_t Workers::set_aside_unanswered(const Bundle& bundle, uint64_t order) {
  const size_t earlier = set_aside_.size();
  bundle.each_unanswered([&](size_t index, JobText job) { set_aside_.emplace(order + index, std::move(job)); });
  return set_aside_.size() - earlier;
}

void Workers::run_bundle(BatchEnds& ends, Bundle& bundle, uint64_t order) {
  bundle.run(runner_, [&](std::string_view result) { ends.finished(result); });
  std::unique_lock lock(input_mutex_);
  const size_t unanswered = set_aside_unanswered(bundle, order);
  --bundles_running_;
  bundle_ended_.notify_all();
  lock.unlock();
  bundle.each_stretch([&](size_t index, size_t count, std::string& results) {
    // What this thread has set aside may be all that the results wait for.
    give(ends, results, order + index, count, unanswered == 0);
  });
  bundle.clear();
}

void Workers::give(BatchEnds& ends, std::string& results, uint64_t order, uint64_t count, bool may_wait) {
  std::unique_lock lock(output_mutex_);
  if (runner_.cancelled()) return;
  if (unordered_) return ends.deliver(results);
  if (!early_.claim(order, count)) {
    early_.hold(order, results, count);
    return room_.wait(lock, [&] { return !may_wait || !early_.full() || runner_.cancelled(); });
  }
  constexpr size_t kLargestCopied = 1 << 20;
  if (results.size() < kLargestCopied) early_.take_due(results);  // one write serves both
  do {
    ends.deliver(results);
    recycle(results);
  } while (!runner_.cancelled() && early_.take_due(results));
  room_.notify_all();
}

}  // namespace fuelsh
