// Who a process acts as, and what a file's mode lets it do.
#pragma once

#include <algorithm>

#include "runtime/base/ref.h"
#include "runtime/vfs/stat.h"

namespace fuelsh {

// As the bits of a mode. To run a directory is to look up a name in it.
enum Permission : uint32_t { kToRun = 1, kToWrite = 2, kToRead = 4 };

struct GroupList : Counted {
  Vector<uint32_t> sorted;
};

struct Credentials {
  bool is_root() const { return user == kRootId; }
  bool is_usual() const { return user == kUserId && group == kUserId && !other_groups; }
  bool is_in(uint32_t id) const {
    return id == group || (other_groups && std::ranges::binary_search(other_groups->sorted, id));
  }
  bool owns(const Stat& stat) const { return stat.owner == user || is_root(); }
  bool may(const Stat& stat, uint32_t needed) const {
    const uint32_t granted = stat.mode >> (stat.owner == user ? 6 : is_in(stat.group) ? 3 : 0);
    if ((granted & needed) == needed) return true;
    return is_root() && ((needed & kToRun) == 0 || stat.is_directory() || (stat.mode & 0111) != 0);
  }

  uint32_t user = kUserId;
  uint32_t group = kUserId;
  Ref<GroupList> other_groups;  // null if there are none
};

}  // namespace fuelsh
