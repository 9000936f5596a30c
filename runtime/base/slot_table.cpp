#include "runtime/base/slot_table.h"

#include <atomic>

namespace fuelsh {

// Not inlined, for the reason in this_thread.h.
[[gnu::noinline]] uint64_t fresh_table_stamp() {
  // Threads take stamps in blocks, so that they rarely meet.
  constexpr uint64_t kBlock = 1 << 20;
  static constinit std::atomic<uint64_t> next_block{kBlock};
  static constinit thread_local uint64_t next = 0;
  if (next % kBlock == 0) next = next_block.fetch_add(kBlock, std::memory_order_relaxed);
  return next++;
}

}  // namespace fuelsh
