// Reads jobs ahead on a thread of its own, since reading may block while results are due.
#pragma once

#include <poll.h>

#include <thread>

#include "host/batch/host_files.h"
#include "host/batch/workers.h"

namespace fuelsh {

class JobFeed {
 public:
  // It holds up to `most` jobs, or fewer large ones. It may be dropped only once `take` has said false.
  JobFeed(BatchEnds& ends, size_t most);

  // Replaces `jobs` with those that have been read. False if no more will come after them.
  bool take(std::vector<JobText>& jobs);
  // What to poll for, until `take` has something new.
  pollfd wait_to_take() const { return {.fd = news_.fd, .events = POLLIN}; }

 private:
  void read_all(BatchEnds& ends);

  const size_t most_;
  OwnedFile news_;
  std::mutex mutex_;
  std::condition_variable taken_;
  std::vector<JobText> ready_;
  size_t bytes_ = 0;
  bool ended_ = false;
  std::jthread reader_;
};

}  // namespace fuelsh
