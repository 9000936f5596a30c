// crowd [RUNS]: what it costs to keep many runs, 100,000 by default, paused in a loop or waiting for their host.
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <fuelsh/fuelsh.hpp>
#include <mutex>
#include <thread>
#include <utility>

namespace {

using namespace fuelsh;
using Clock = std::chrono::steady_clock;

double resident_kib() {
  double size = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * getpagesize() / 1024;
}

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

// Each in a sandbox of its own.
std::vector<Run> start_all(Sandbox& parent, size_t count, const Program& program, Step expected) {
  std::vector<Run> runs;
  runs.reserve(count);
  const double before = resident_kib();
  while (runs.size() < count) {
    if (runs.emplace_back(parent.fork().start(program)).step(2000) != expected) throw Error("a run did not pause");
  }
  std::printf("%zu runs of `%s`: %.1f KiB resident each\n", count, program.source().data(),
              (resident_kib() - before) / static_cast<double>(count));
  return runs;
}

// An event loop, as a host would have one. Meanwhile ten of the runs get their answer each second.
void wait_for_host(Sandbox& parent, size_t count) {
  constexpr size_t kAnswers = 30;
  std::vector<Call> calls;
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<Run*> woken;
  parent.async_command("approve", [&](Call call) { calls.push_back(std::move(call)); }, {.reads_input = false});
  std::vector<Run> runs = start_all(parent, count, Program("approve"), Step::Waiting);
  for (Run& run : runs) {
    if (run.due_ns() != kNeverDue) throw Error("a waiting run wants to be polled");
    run.on_wake([&, which = &run] {
      const std::lock_guard lock(mutex);
      woken.push_back(which);
      changed.notify_one();
    });
  }

  const Clock::time_point start = Clock::now();
  const double cpu_before = cpu_seconds();
  const std::jthread answering([&] {
    for (size_t index = 0; index < kAnswers; ++index) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      calls[index].finish({.out = "yes\n"});
    }
  });
  for (size_t finished = 0; finished < kAnswers;) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return !woken.empty(); });
    const std::vector<Run*> due = std::exchange(woken, {});
    lock.unlock();
    for (Run* run : due) finished += run->step() == Step::Done ? 1 : 0;
  }
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  std::printf("%zu waiting runs, of which %zu finished in %.1f s: %.3f%% of a core\n", count, kAnswers, seconds,
              100 * (cpu_seconds() - cpu_before) / seconds);
  std::fflush(stdout);
  _exit(0);  // cancelling them all would take longer than the rest
}

}  // namespace

int main(int count, char** words) {
  const size_t runs = std::max<size_t>(count > 1 ? std::strtoul(words[1], nullptr, 10) : 100'000, 100);
  Sandbox parent;
  const std::vector<Run> loops = start_all(parent, runs, Program("while :; do ((i++)); done"), Step::Paused);
  wait_for_host(parent, runs);
}
