#pragma once

#include <cstdint>

#include "runtime/task/clock.h"

namespace fuelsh {

using InodeNumber = uint32_t;

enum class FileType : uint8_t { Regular, Directory, Symlink, Fifo, Device };
enum class Device : uint8_t { None, Null, Zero, Full, Random, Terminal, Descriptor };

inline constexpr uint32_t kRootId = 0;
inline constexpr uint32_t kUserId = 1000;

inline constexpr uint32_t kSetUser = 04000;
inline constexpr uint32_t kSetGroup = 02000;
inline constexpr uint32_t kSticky = 01000;

struct Stat {
  FileType type = FileType::Regular;
  Device device = Device::None;
  uint32_t mode = 0;  // permission bits only
  uint32_t links = 1;
  uint32_t owner = kUserId;
  uint32_t group = kUserId;
  InodeNumber inode = 0;  // 0 for what has no name, such as a pipe
  uint64_t size = 0;
  Nanoseconds accessed = 0;
  Nanoseconds modified = 0;
  Nanoseconds changed = 0;

  bool is_directory() const { return type == FileType::Directory; }
  bool is_regular() const { return type == FileType::Regular; }
  bool is_symlink() const { return type == FileType::Symlink; }
  bool is_program() const { return is_regular() && (mode & 0111) != 0; }
};

}  // namespace fuelsh
