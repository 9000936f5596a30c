// What ls, stat, find and du show about a file beyond its Stat.
#pragma once

#include "runtime/process/accounts.h"

namespace fuelsh::files {

inline constexpr uint64_t kBlockSize = 4096;
inline constexpr uint64_t kSectorSize = 512;
inline constexpr uint64_t kDeviceNumber = 1;
inline constexpr std::string_view kFileSystemType = "fuelsh";

constexpr uint64_t divide_up(uint64_t size, uint64_t unit) { return size / unit + (size % unit != 0 ? 1 : 0); }

// The room that it would take on a disk of 4 KiB blocks.
inline uint64_t disk_usage(const Stat& stat) {
  return stat.is_regular() || stat.is_directory() ? divide_up(stat.size, kBlockSize) * kBlockSize : 0;
}

// "regular file", "directory"...
std::string_view type_name(const Stat& stat);
// f, d, l, p or c.
inline char type_letter(const Stat& stat) { return "fdlpc"[static_cast<size_t>(stat.type)]; }

struct DeviceId {
  int major = 0;
  int minor = 0;
};
// Linux's numbers for the same device.
DeviceId device_id(const Stat& stat);

}  // namespace fuelsh::files
