#pragma once

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>
#include <vector>

#include "runtime/base/function_ref.h"

namespace fuelsh {

// Does `count` pieces of the host's own work, on this thread and on a few that last only as long. No piece may use a
// meter. If a thread cannot be had, the rest do its share. A piece that finds no memory is left undone.
inline void share_among_threads(size_t count, size_t worthwhile_threads, FunctionRef<void(size_t index)> work) {
  constexpr size_t kMostThreads = 8;
  std::atomic<size_t> next = 0;
  const auto take_pieces = [&] {
    try {
      for (size_t index = next++; index < count; index = next++) work(index);
    } catch (const std::bad_alloc&) {
      next = count;
    }
  };
  std::vector<std::thread> others;
  if (worthwhile_threads > 1) {
    static const size_t cores = std::thread::hardware_concurrency();
    // A new thread often starts on a busy core, so one for each would leave some idle.
    const size_t threads = std::min({count, worthwhile_threads, 4 * cores, kMostThreads});
    others.reserve(threads);
    try {
      while (others.size() + 1 < threads) others.emplace_back(take_pieces);
    } catch (const std::system_error&) {
      take_pieces();
    }
  }
  take_pieces();
  for (std::thread& other : others) other.join();
}

}  // namespace fuelsh
