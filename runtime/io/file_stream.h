// Streams over the file system's inodes.
#pragma once

#include "runtime/io/stream.h"
#include "runtime/task/scheduler.h"
#include "runtime/vfs/tree.h"

namespace fuelsh {

struct OpenMode {
  bool read = false;
  bool write = false;
  bool create = false;
  bool truncate = false;
  bool append = false;
  bool exclusive = false;
};

struct Open {
  static constexpr OpenMode Read{.read = true};
  static constexpr OpenMode Truncate{.write = true, .create = true, .truncate = true};
  static constexpr OpenMode Append{.write = true, .create = true, .append = true};
  static constexpr OpenMode ReadWrite{.read = true, .write = true, .create = true};
  static constexpr OpenMode Exclusive{.write = true, .create = true, .exclusive = true};
};

// SplitMix64: all of a sandbox's randomness, from its seed.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}
  uint64_t next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }
  uint64_t state() const { return state_; }

 private:
  uint64_t state_;
};

// For a regular file, or a directory, which opens but cannot be read.
Result<Ref<Stream>> open_file_stream(Tree& tree, const Scheduler& clock, InodeNumber number, OpenMode mode);
Result<Ref<Stream>> open_device_stream(const Stat& device, Random& random, OpenMode mode);

}  // namespace fuelsh
