#include "host/isolate/job_feed.h"

#include <sys/eventfd.h>

namespace fuelsh {

JobFeed::JobFeed(BatchEnds& ends, size_t most) : most_(most), news_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (news_.fd < 0) fail_to("start", "reading jobs");
  try {
    reader_ = std::jthread([this, &ends] {
      try {
        read_all(ends);
      } catch (const std::exception& error) {
        ends.failed(error);
      }
    });
  } catch (const std::system_error& error) {
    throw Error(std::string("cannot start a thread to read jobs: ") + error.what());
  }
}

void JobFeed::read_all(BatchEnds& ends) {
  constexpr size_t kMostBytes = 4 << 20;
  for (bool more = true; more;) {
    JobText job;
    more = ends.next_job(job);
    std::unique_lock lock(mutex_);
    if (ready_.empty()) eventfd_write(news_.fd, 1);
    ended_ = !more;
    bytes_ += job.text.size();
    if (more) ready_.push_back(std::move(job));
    taken_.wait(lock, [&] { return ended_ || (ready_.size() < most_ && bytes_ < kMostBytes); });
  }
}

bool JobFeed::take(std::vector<JobText>& jobs) {
  jobs.clear();
  const std::lock_guard lock(mutex_);
  if (ready_.empty()) return !ended_;
  eventfd_t count = 0;
  eventfd_read(news_.fd, &count);
  jobs.swap(ready_);
  bytes_ = 0;
  taken_.notify_one();
  return !ended_;
}

}  // namespace fuelsh
