// Every object of a repository: loose in objects/XX/, in packs, or in the folders that objects/info/alternates names.
// New ones are always written loose.
#pragma once

#include "builtins/git/store/pack.h"

namespace fuelsh::git {

Id empty_tree();

class Objects {
 public:
  explicit Objects(Process& process) : process_(process) {}
  void open(View folder) { folders_ = {String(folder)}; }

  // These die on an object that is damaged, and `read` on one that is missing or of another type too.
  Object find(const Id& id);
  Bytes read(const Id& id, Type type);
  bool has(const Id& id);
  Id write(Type type, View data);

  // A few of the ids that start with these lower-case digits.
  Vector<Id> starting_with(View digits);
  // How many digits, and at least `least`, tell it from every other object.
  size_t unique_length(const Id& id, size_t least);
  size_t packed_count();

 private:
  void load();
  Object read_loose(const Id& id, View path);
  // The loose ids with the same first byte, and the packed ones on either side.
  Vector<Id> near(const Id& id);

  Process& process_;
  Vector<String> folders_;
  Vector<std::unique_ptr<Pack>> packs_;
  bool loaded_ = false;
};

}  // namespace fuelsh::git
