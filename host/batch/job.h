// One line in, one line out.
#pragma once

#include <atomic>
#include <fuelsh/fuelsh.hpp>
#include <functional>
#include <mutex>

#include "host/batch/job_format.h"
#include "host/batch/result_json.h"
#include "runtime/base/function_ref.h"

namespace fuelsh {

inline constexpr size_t kLongestJob = 256 << 20;
inline constexpr std::string_view kJobTooLong = "the job is longer than 256 MiB; give large files with --overlay";

inline constexpr std::string_view kHostOutOfMemory = "the host has no memory for the job";

// What readers of results may rely on: how an invalid or aborted job's starts, and the last member of a timed one.
inline constexpr std::string_view kInvalidResultStart = "{\"line\": ";
inline constexpr std::string_view kTimingMember = ", \"wall_ns\": ";

class PreparedShell;
struct BatchJob;

struct JobText {
  std::string text;
  uint64_t line = 0;
  std::string problem;  // if its reader knows already that it is not valid
};

// What all the jobs of a batch have run. Jobs with the same script share one file.
struct BatchCoverage {
  void add(const Profile& profile);

  std::mutex mutex;
  Coverage coverage;
};

// Threads may share it.
class JobRunner {
 public:
  // `defaults` are also ceilings. Throws Error if no job could run with them.
  JobRunner(const SandboxOptions& defaults, bool timing, const std::string& setup = {});
  ~JobRunner();

  // Appends the result line. False if the job was invalid or aborted, and the result says why.
  bool answer(const JobText& text, std::string& out) const { return answer(text, out, false); }
  // Appends nothing if the job waits, or takes more than about a quarter of a millisecond.
  void answer_if_quick(const JobText& text, std::string& out) const { answer(text, out, true); }
  // Whether no one can tell in what order jobs run, or that one was started twice.
  bool hides_order() const { return defaults_.allow_net.empty() && coverage == nullptr; }
  // Runs the job for no result. `watcher` is called before the first script, with no outcome, and after each.
  using Watcher = FunctionRef<void(Sandbox& sandbox, const Outcome* ended)>;
  void watch(BatchJob& job, Watcher watcher) const;
  // Of all its scripts together, in nanoseconds; kNoLimit if one has none.
  uint64_t timeout_of(const JobText& text) const;
  Sandbox new_sandbox(const SandboxOptions& options) const;
  // Less what new_sandbox has made already.
  const SandboxOptions& defaults() const { return defaults_; }
  const PreparedShell* prepared() const { return prepared_.get(); }
  // Every job, running or still to come, ends soon with the `cancelled` trap.
  void cancel() { cancelled_.store(true, std::memory_order_relaxed); }
  bool cancelled() const { return cancelled_.load(std::memory_order_relaxed); }

  BatchCoverage* coverage = nullptr;  // if it is set, before any job, each is profiled
  std::function<void()> on_slow_job;  // called on its thread every few milliseconds, and before it sleeps

 private:
  bool answer(const JobText& text, std::string& out, bool only_if_quick) const;

  SandboxOptions defaults_;
  std::unique_ptr<const class Fixtures> fixtures_;
  std::unique_ptr<const PreparedShell> prepared_;
  bool timing_;
  std::atomic<bool> cancelled_ = false;
};

// As JobRunner::answer, for a single job.
bool answer_job(std::string_view line, uint64_t number, const SandboxOptions& defaults, std::string& out);

// The parts of a job's run that a session shares.
void give_files(FileAccess& sandbox, const std::vector<GivenFile>& files);
void give_first_files(Sandbox& sandbox, const BatchJob& job);
RunOptions take_run_options(const BatchJob& job, JobStep& step);
// `difference` is from first_difference.
void append_verdict(std::string& out, std::string_view difference);

// One that came from an indented file may span lines, which a result cannot.
void append_id(std::string& out, std::string_view id);
// The result of a job that may be valid, and that the host could not finish.
void append_aborted(std::string& out, const JobText& text, std::string_view why);
bool is_aborted(std::string_view result);

// Empty if the script's line ends are as bash wants them.
std::string_view line_end_hint(std::string_view script);

// Empties a buffer that is kept from job to job, and gives its memory back if one job made it large.
inline void recycle(std::string& buffer) {
  constexpr size_t kMostKept = 1 << 20;
  if (buffer.capacity() > kMostKept) std::string().swap(buffer);
  buffer.clear();
}

// Each line of `text`, with its newline.
template <class F>
void for_each_line(std::string_view text, F&& visit) {
  while (!text.empty()) {
    const size_t size = std::min(text.find('\n'), text.size() - 1) + 1;
    visit(text.substr(0, size));
    text.remove_prefix(size);
  }
}

}  // namespace fuelsh
