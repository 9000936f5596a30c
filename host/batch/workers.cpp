#include "host/batch/workers.h"

#include <sched.h>

#include <thread>

namespace fuelsh {
namespace {

// Those that this process may use, which in a container or under taskset are not all of the machine's.
unsigned count_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<unsigned>(CPU_COUNT(&cores));
  return std::max(std::thread::hardware_concurrency(), 1U);
}

// A thread keeps its buffers from job to job, unless one job made them large.
void recycle(std::string& buffer) {
  constexpr size_t kMostKept = 1 << 20;
  if (buffer.capacity() > kMostKept) std::string().swap(buffer);
  buffer.clear();
}

}  // namespace

Workers::Workers(const BatchOptions& options)
    : runner_(options.sandbox, options.timing),
      threads_(options.threads != 0 ? options.threads : count_cores()),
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
  early_.take_due(result);  // one write serves both
  do {
    ends.deliver(result);
    result.clear();
  } while (!runner_.cancelled() && early_.take_due(result));
  room_.notify_all();
}

}  // namespace fuelsh
