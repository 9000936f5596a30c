// Standard output, for results that come so fast that a write for each would be a tenth of their time.
#pragma once

#include <unistd.h>

#include <mutex>

#include "host/cli/host_io.h"

namespace fuelsh::cli {

class GatheredOutput {
 public:
  void write(std::string_view results) {
    constexpr size_t kCapacity = 16 << 10;
    const std::lock_guard lock(mutex_);
    if (held_.size() + results.size() > kCapacity) write_held();
    if (results.size() > kCapacity) write_fully(STDOUT_FILENO, results, kName);
    else held_ += results;
  }
  void flush() {
    const std::lock_guard lock(mutex_);
    write_held();
  }

 private:
  static constexpr std::string_view kName = "standard output";

  void write_held() {
    write_fully(STDOUT_FILENO, held_, kName);
    held_.clear();
  }

  std::mutex mutex_;
  std::string held_;
};

}  // namespace fuelsh::cli
