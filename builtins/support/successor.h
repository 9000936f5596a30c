#pragma once

#include "runtime/vfs/files.h"

namespace fuelsh {

// Gives a file that is to take another's place its mode, and its owners as far as this process may.
inline void take_mode_and_owners(Files& files, std::string_view path, const Stat& original) {
  const Credentials& who = files.who;
  const bool differs = original.owner != who.user || original.group != who.group;
  if (differs && (who.is_root() || who.is_in(original.group)))
    files.set_owner(path, who.is_root() ? original.owner : who.user, original.group);
  files.set_mode(path, original.mode);
}

}  // namespace fuelsh
