#include "host/serve/line_channel.h"

#include <poll.h>
#include <unistd.h>

#include <climits>

#include "host/batch/job.h"
#include "host/cli/host_io.h"
#include "runtime/base/text.h"

namespace fuelsh::serve {
namespace {

constexpr size_t kMostBacklog = 256 << 20;

// Other threads are in the middle of turns, and there is no one left to give their results to.
void write_or_exit(std::string_view bytes) {
  try {
    write_fully(STDOUT_FILENO, bytes, "standard output");
  } catch (const Error& error) {
    cli::report_failure(error);
    _exit(2);
  }
}

bool takes_at_once(size_t bytes) {
  pollfd output{.fd = STDOUT_FILENO, .events = POLLOUT};
  return bytes <= PIPE_BUF && poll(&output, 1, 0) == 1;
}

}  // namespace

bool RequestLines::next(std::string& line) {
  line.clear();
  for (bool more = true; more;) {
    const size_t end = std::min(buffer_.find('\n', at_), buffer_.size());
    if (line.size() <= kLongestJob) line.append(buffer_, at_, end - at_);
    at_ = std::min(end + 1, buffer_.size());
    if (end == buffer_.size()) {
      buffer_.clear();
      at_ = 0;
      if ((more = input_.read(buffer_))) continue;
    }
    if (line.find_first_not_of(" \t\r") != kNowhere) return true;
    line.clear();
  }
  return false;
}

ReplyLines::~ReplyLines() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
}

void ReplyLines::write(std::string_view line) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return backlog_.size() < kMostBacklog; });
  const bool is_next = backlog_.empty() && !writing_;
  backlog_.append(line) += '\n';
  if (is_next && takes_at_once(backlog_.size())) {
    write_or_exit(backlog_);
    return backlog_.clear();
  }
  if (!writer_.joinable()) writer_ = std::jthread([this] { write_backlog(); });
  changed_.notify_all();
}

void ReplyLines::write_backlog() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return !backlog_.empty() || stopping_; });
    if (backlog_.empty()) return;
    const std::string lines = std::exchange(backlog_, {});
    writing_ = true;
    changed_.notify_all();
    lock.unlock();
    write_or_exit(lines);
    lock.lock();
    writing_ = false;
  }
}

}  // namespace fuelsh::serve
