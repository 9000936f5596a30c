#include "host/cli/batch_progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "host/profile/display.h"

namespace fuelsh::cli {
namespace {

constexpr std::chrono::milliseconds kBetweenFrames(250);
// After this many jobs, the total is estimated only once a frame, since that takes a system call.
constexpr uint64_t kAlwaysEstimated = 1000;

std::string duration_text(double seconds) {
  const auto whole = static_cast<long>(std::min(seconds, 1e9));
  char text[48];
  if (whole < 60) std::snprintf(text, sizeof text, "%.*fs", whole < 10 ? 1 : 0, seconds);
  else if (whole < 3600) std::snprintf(text, sizeof text, "%ldm %02lds", whole / 60, whole % 60);
  else std::snprintf(text, sizeof text, "%ldh %02ldm", whole / 3600, whole / 60 % 60);
  return text;
}

std::string rate_text(double rate) {
  if (rate >= 10) return grouped(static_cast<uint64_t>(rate)) + "/s";
  char text[16];
  std::snprintf(text, sizeof text, "%.2f/s", rate);
  return text;
}

std::string counted(uint64_t count, const std::string& noun) {
  return grouped(count) + ' ' + noun + (count == 1 ? "" : "s");
}

// A line that wrapped could not be taken back.
size_t usable_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1U : 79U;
}

bool in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

}  // namespace

Progress::Progress(bool live) : live_(live) {}

Progress::~Progress() {
  {
    const auto lock = hide();
    live_ = false;
  }
  closed_.notify_all();
  if (drawer_.joinable()) drawer_.join();
}

void Progress::add_kept(std::string_view result) {
  add(result);
  ++kept_;
}

void Progress::begin(const JobSource& jobs) {
  fraction_at_start_ = jobs.fraction_taken();
  start_ = Clock::now();
  try {
    if (live_) drawer_ = std::thread([this] { keep_drawing(); });
  } catch (const std::system_error&) {
    live_ = false;
  }
}

void Progress::job_taken(const JobSource& jobs) {
  if (++taken_ > kAlwaysEstimated && !wants_estimate_.load(std::memory_order_relaxed)) return;
  wants_estimate_ = false;
  const double fraction = jobs.fraction_taken() - fraction_at_start_;
  if (fraction > 0) estimated_jobs_ = static_cast<double>(taken_) * (1 - fraction_at_start_) / fraction;
}

void Progress::add(std::string_view result) {
  const ResultFacts facts(result);
  const std::lock_guard lock(mutex_);
  tally_.add(facts);
}

std::unique_lock<std::mutex> Progress::hide() {
  std::unique_lock lock(mutex_);
  if (std::exchange(shown_, false)) std::fputs("\r\033[K", stderr);
  return lock;
}

void Progress::keep_drawing() {
  std::unique_lock lock(mutex_);
  while (!closed_.wait_for(lock, kBetweenFrames, [&] { return !live_; })) {
    wants_estimate_ = true;
    if ((shown_ = !in_background())) std::fprintf(stderr, "\r%s\033[K", describe().substr(0, usable_columns()).c_str());
  }
}

std::string Progress::describe() {
  const auto done = static_cast<double>(tally_.jobs() - kept_);
  const double total = std::max(estimated_jobs_.load(), done);
  const bool known = estimated_jobs_ > 0 && done > 0;
  std::string text = grouped(tally_.jobs()) + " done";
  if (known) {
    const auto kept = static_cast<double>(kept_);
    text += " (" + std::to_string(static_cast<int>(100 * (kept + done) / (kept + total))) + "%)";
  }
  text += ", " + rate_text(done / seconds()) + ", " + counted(tally_.traps(), "trap");
  return known ? text + ", " + duration_text((total - done) / done * seconds()) + " left" : text;
}

void Progress::print_summary() {
  const auto lock = hide();
  live_ = false;
  const uint64_t done = tally_.jobs() - kept_;
  std::string text = counted(done, "job") + " in " + duration_text(seconds());
  if (done > 0) text += " (" + rate_text(static_cast<double>(done) / seconds()) + ")";
  if (kept_ > 0) text += ", after " + grouped(kept_) + " from an earlier run";
  std::fprintf(stderr, "%s\n%s", text.c_str(), tally_.summary().c_str());
}

}  // namespace fuelsh::cli
