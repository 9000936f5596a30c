// One line in, one line out.
#pragma once

#include <atomic>
#include <fuelsh/fuelsh.hpp>

#include "host/batch/result_json.h"

namespace fuelsh {

inline constexpr size_t kLongestJob = 256 << 20;
inline constexpr std::string_view kJobTooLong = "the job is longer than 256 MiB; give large files with --overlay";

inline constexpr std::string_view kHostOutOfMemory = "the host has no memory for the job";

// What readers of results may rely on: how an invalid or aborted job's starts, and the last member of a timed one.
inline constexpr std::string_view kInvalidResultStart = "{\"line\": ";
inline constexpr std::string_view kTimingMember = ", \"wall_ns\": ";

class PreparedShell;

struct JobText {
  std::string text;
  uint64_t line = 0;
  std::string problem;  // if its reader knows already that it is not valid
};

// Threads may share it.
class JobRunner {
 public:
  // `defaults` are also ceilings. Throws Error if no job could run with them.
  JobRunner(const SandboxOptions& defaults, bool timing, const std::string& setup = {});
  ~JobRunner();

  // Appends the result line. False if the job was invalid or aborted, and the result says why.
  bool answer(const JobText& text, std::string& out) const;
  // Of all its scripts together, in nanoseconds; kNoLimit if one has none.
  uint64_t timeout_of(const JobText& text) const;
  Sandbox new_sandbox(const SandboxOptions& options) const;
  const PreparedShell* prepared() const { return prepared_.get(); }
  // Every job, running or still to come, ends soon with the `cancelled` trap.
  void cancel() { cancelled_.store(true, std::memory_order_relaxed); }
  bool cancelled() const { return cancelled_.load(std::memory_order_relaxed); }

 private:
  SandboxOptions defaults_;
  std::unique_ptr<const class Fixture> fixture_;
  std::unique_ptr<const PreparedShell> prepared_;
  bool timing_;
  std::atomic<bool> cancelled_ = false;
};

// As JobRunner::answer, for a single job.
bool answer_job(std::string_view line, uint64_t number, const SandboxOptions& defaults, std::string& out);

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
