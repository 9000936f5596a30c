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
      unordered_(options.unordered) {}

void Workers::work(BatchEnds& ends) {
  try {
    JobText job;
    std::string result;
    for (uint64_t order = 0; take(ends, job, order); recycle(job.text), recycle(result)) {
      runner_.answer(job, result);
      ends.finished(result);
      give(ends, result, order);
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

bool Workers::take(BatchEnds& ends, JobText& job, uint64_t& order) {
  const std::lock_guard lock(input_mutex_);
  order = taken_++;
  return !runner_.cancelled() && ends.next_job(job);
}

void Workers::give(BatchEnds& ends, std::string& result, uint64_t order) {
  std::unique_lock lock(output_mutex_);
  if (runner_.cancelled()) return;
  if (unordered_) return ends.deliver(result);
  if (!early_.claim(order)) {
    early_.hold(order, result);
    return room_.wait(lock, [&] { return !early_.full() || runner_.cancelled(); });
  }
  constexpr size_t kLargestCopied = 1 << 20;
  if (result.size() < kLargestCopied) early_.take_due(result);  // one write serves both
  do {
    ends.deliver(result);
    recycle(result);
  } while (!runner_.cancelled() && early_.take_due(result));
  room_.notify_all();
}

}  // namespace fuelsh
