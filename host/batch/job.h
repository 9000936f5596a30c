// One line in, one line out.
#pragma once

#include <atomic>
#include <fuelsh/fuelsh.hpp>

#include "host/batch/result_json.h"

namespace fuelsh {

inline constexpr size_t kLongestJob = 256 << 20;
inline constexpr std::string_view kJobTooLong = "the job is longer than 256 MiB; give large files with --overlay";

// What readers of results may rely on: how an invalid job's starts, and the last member of a timed one.
inline constexpr std::string_view kInvalidResultStart = "{\"line\": ";
inline constexpr std::string_view kTimingMember = ", \"wall_ns\": ";

struct JobText {
  std::string text;
  uint64_t line = 0;
  std::string problem;  // if its reader knows already that it is not valid
};

// Threads may share it.
class JobRunner {
 public:
  // `defaults` are also ceilings. Throws Error if no job could run with them.
  JobRunner(const SandboxOptions& defaults, bool timing);
  ~JobRunner();

  // Appends the result line. False if it was not a valid job, and the result says why.
  bool answer(const JobText& text, std::string& out) const;
  // Every job, running or still to come, ends soon with the `cancelled` trap.
  void cancel() { cancelled_.store(true, std::memory_order_relaxed); }
  bool cancelled() const { return cancelled_.load(std::memory_order_relaxed); }

 private:
  SandboxOptions defaults_;
  std::unique_ptr<const class Fixture> fixture_;
  bool timing_;
  std::atomic<bool> cancelled_ = false;
};

// The same, for a single job.
bool answer_job(std::string_view line, uint64_t number, const SandboxOptions& defaults, std::string& out);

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
