// Tells an event loop which of its runs have news. Ringing takes no GIL, so any thread may, whatever locks it holds.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <fuelsh/common.hpp>
#include <mutex>
#include <tuple>
#include <utility>
#include <vector>

namespace fuelsh::python {

class Bell {
 public:
  Bell() {
    if (pipe2(ends_, O_CLOEXEC | O_NONBLOCK) != 0) throw Error("the host has no descriptors left to wait on");
  }
  ~Bell() {
    for (const int end : ends_) close(end);
  }
  Bell(const Bell&) = delete;
  Bell& operator=(const Bell&) = delete;

  // It can be read for as long as there are keys to take.
  int descriptor() const { return ends_[0]; }

  void ring(uint64_t key) {
    const std::lock_guard lock(mutex_);
    if (keys_.empty()) std::ignore = write(ends_[1], "", 1);
    keys_.push_back(key);
  }

  std::vector<uint64_t> take() {
    const std::lock_guard lock(mutex_);
    char byte = 0;
    std::ignore = read(ends_[0], &byte, 1);
    return std::exchange(keys_, {});
  }

 private:
  int ends_[2] = {};
  std::mutex mutex_;
  std::vector<uint64_t> keys_;
};

}  // namespace fuelsh::python
