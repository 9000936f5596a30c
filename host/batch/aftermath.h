// The files that a script left behind, for the host to examine.
#pragma once

#include "host/api/sandbox_core.h"

namespace fuelsh {

inline std::string_view kind_of_file(FileType type) {
  constexpr std::string_view kKinds[] = {"a file", "a folder", "a link", "a FIFO", "a device"};
  return kKinds[static_cast<size_t>(type)];
}

// A copy of a sandbox's tree under a meter of its own, so that looking costs the job nothing, changes nothing, and is
// bounded whatever the script built. Links are never followed.
class Aftermath {
 public:
  // Gives the trap that cut `look` short, if one did. `cwd` is the job's, as it was written.
  static std::optional<Trap> examine(Sandbox& sandbox, std::string_view cwd, FunctionRef<void(Aftermath&)> look);

  // Only inside `examine`.
  Aftermath(Sandbox& sandbox, std::string_view cwd);

  const Inode& operator[](InodeNumber number) const { return tree_[number]; }
  // 0 if there is no such path.
  InodeNumber find(std::string_view path);
  // These two read a mounted inode from the host, and throw Error if they cannot.
  const Map<String, InodeNumber>& entries(InodeNumber number) { return loaded(number).entries; }
  std::string_view contents(InodeNumber number) { return loaded(number).data; }

 private:
  const Inode& loaded(InodeNumber number);

  Tree tree_;
  String cwd_;
};

}  // namespace fuelsh
