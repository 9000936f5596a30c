// fcntl's locks on ranges of a file, as SQLite takes them. One program's share of the sandbox's table.
#pragma once

#include <optional>

#include "runtime/process/kernel.h"

namespace fuelsh::wasi {

class RecordLocks {
 public:
  // By their numbers in Linux.
  enum class Kind : uint8_t { Shared, Exclusive, None };
  struct Lock {
    InodeNumber file;
    uint64_t start, end;
    Kind kind;
    int pid;
    const RecordLocks* owner = nullptr;
  };

  explicit RecordLocks(Kernel& kernel) : table_(kernel.service<Table>().locks) {}
  ~RecordLocks();
  RecordLocks(const RecordLocks&) = delete;
  RecordLocks& operator=(const RecordLocks&) = delete;

  std::optional<Lock> conflict(const Lock& wanted) const;
  // Replaces whatever this program holds in the range.
  void set(Lock lock);
  void release(InodeNumber file);

 private:
  struct Table : Container {
    Vector<Lock> locks;
  };

  Vector<Lock>& table_;
};

}  // namespace fuelsh::wasi
