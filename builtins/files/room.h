// The size of the one file system, as df and `stat -f` show it. Files live in the sandbox's memory, so its limits
// are those of the disk (L-FS-005).
#pragma once

#include <algorithm>

#include "runtime/process/process.h"

namespace fuelsh::files {

struct Room {
  uint64_t used = 0;
  uint64_t available = 0;

  uint64_t total() const { return used + available; }
};

inline constexpr uint64_t kLargestRoom = uint64_t{1} << 50;

inline Room room_for_bytes() {
  const uint64_t used = current_meter->memory_held();
  return {used, std::min<uint64_t>(current_meter->memory_room(), kLargestRoom - used)};
}

inline Room room_for_files(const Tree& tree) {
  return {tree.count_inodes(),
          std::min(static_cast<uint64_t>(std::max<int64_t>(tree.entries_allowed(), 0)), kLargestRoom)};
}

}  // namespace fuelsh::files
