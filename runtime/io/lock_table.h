// The locks of flock(2), as a service of the kernel.
#pragma once

#include <algorithm>

#include "runtime/base/value.h"
#include "runtime/io/stream.h"

namespace fuelsh {

enum class Lock : uint8_t { Exclusive, Shared, None };

// A lock belongs to an open file, and ends with the last descriptor for it: that is, when only this table refers to it.
class LockTable : public Container {
 public:
  bool try_lock(Stream& stream, Lock lock) {
    owe(static_cast<int64_t>(held_.size() + 1) * price::kItem);
    std::erase_if(held_, [&](const Held& held) { return held.stream->unique() || held.stream.get() == &stream; });
    const Stat stat = stream.stat();
    // A pipe must not be kept open.
    if (lock == Lock::None || stat.type == FileType::Fifo || stat.inode == 0) return true;
    const auto conflicts = [&](const Held& held) {
      return held.inode == stat.inode && (lock == Lock::Exclusive || held.lock == Lock::Exclusive);
    };
    if (std::any_of(held_.begin(), held_.end(), conflicts)) return false;
    held_.push_back({Ref(&stream), stat.inode, lock});
    return true;
  }

 private:
  struct Held {
    Ref<Stream> stream;
    InodeNumber inode;
    Lock lock;
  };
  Vector<Held> held_;
};

}  // namespace fuelsh
