// The numbers and structures of Linux on x86-64, which a guest uses whatever the host is.
#pragma once

#include <concepts>
#include <cstdint>

#include "runtime/base/result.h"
#include "runtime/task/clock.h"

namespace fuelsh::wasi {

// Errors that the rest of the sandbox has no use for.
enum class Fail : uint8_t {
  Interrupted = 4,
  NoChild = 10,
  Again = 11,
  NoSuchDevice = 19,
  NotTerminal = 25,
  Range = 34,
  NoCall = 38,
  NotSocket = 88,
  NoSupport = 95,
  NetworkUnreachable = 101,
  NotConnected = 107,
  TimedOut = 110,
};

// What a system call gives: a number that is not negative, or minus an error.
struct [[nodiscard]] Reply {
  static constexpr int64_t kBlocked = INT64_MIN;

  Reply(std::integral auto number) : value(static_cast<int64_t>(number)) {}
  Reply(Fail error) : value(-static_cast<int64_t>(error)) {}
  Reply(Errno error);
  template <std::integral T>
  Reply(const Result<T>& result) : Reply(result ? Reply(*result) : Reply(result.error())) {}

  bool ok() const { return value >= 0; }
  bool blocked() const { return value == kBlocked; }

  int64_t value;
};

inline constexpr int kAtCwd = -100, kAtNoFollow = 0x100, kAtRemoveDirectory = 0x200, kAtFollow = 0x400,
                     kAtEmptyPath = 0x1000;

inline constexpr int kReadOnly = 0, kWriteOnly = 1, kReadWrite = 2, kAccessModes = 3, kCreate = 0100, kExclusive = 0200,
                     kTruncate = 01000, kAppend = 02000, kNonBlocking = 04000, kDirectory = 0200000,
                     kNoFollow = 0400000, kCloseOnExec = 02000000, kNameless = 020000000;

inline constexpr uint32_t kTypeBits = 0170000, kFifoBits = 0010000, kDeviceBits = 0020000, kDirectoryBits = 0040000,
                          kRegularBits = 0100000, kSymlinkBits = 0120000, kSocketBits = 0140000;

inline constexpr int16_t kPollIn = 1, kPollOut = 4, kPollError = 8, kPollHungUp = 16, kPollInvalid = 32;

inline constexpr int kSigAbort = 6, kSigArithmetic = 8, kSigSegment = 11;

// A timespec, or with a unit of 1000 a timeval.
template <int64_t Unit>
struct TimeIn {
  static TimeIn of(Nanoseconds time) {
    const int64_t seconds = time / kSecond - (time % kSecond < 0 ? 1 : 0);
    return {seconds, (time - seconds * kSecond) / Unit};
  }
  bool valid() const { return fraction >= 0 && fraction < kSecond / Unit; }
  Nanoseconds total() const {
    constexpr int64_t kMostSeconds = kNever / kSecond - 1;
    return seconds > kMostSeconds ? kNever : seconds < -kMostSeconds ? -kNever : seconds * kSecond + fraction * Unit;
  }

  int64_t seconds;
  int64_t fraction;
};
using Timespec = TimeIn<1>;
using Timeval = TimeIn<1000>;
inline constexpr int64_t kTimeNow = (1 << 30) - 1, kTimeOmitted = (1 << 30) - 2;

struct FileTimes {
  Timespec accessed, modified;
};

struct FileStatus {
  uint64_t device, inode, links;
  uint32_t mode, owner, group, padding;
  uint64_t special, size, block_size, blocks;
  Timespec accessed, modified, changed;
  uint64_t unused[3];
};

struct PollRequest {
  int32_t fd;
  int16_t wanted, found;
};

struct Pair {
  int32_t first, second;
};

struct IntervalTimer {
  Timeval interval, left;
};

struct SignalInfo {
  int32_t signal, error, code, padding, pid;
  uint32_t user;
  int32_t status;
  int32_t unused[25];
};

struct Usage {
  Timeval user, system;
  int64_t peak_kilobytes;
  int64_t unused[13];
};

struct Ticks {
  int64_t user, system, children_user, children_system;
};

struct MachineFacts {
  int64_t uptime;
  uint64_t loads[3], total_memory, free_memory, unused[7];
  uint32_t memory_unit;
};

struct FileSystemFacts {
  uint64_t type, block_size, blocks, free_blocks, available_blocks, files, free_files, id, longest_name, fragment_size;
  uint64_t unused[5];
};

struct Limit {
  uint64_t soft, hard;
};

}  // namespace fuelsh::wasi
