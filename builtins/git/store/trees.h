// Reading tree objects. Their entries are sorted as if a folder's name ended in a slash, so a walk in that order gives
// whole paths in plain byte order, as the index has them.
#pragma once

#include "builtins/git/store/objects.h"

namespace fuelsh::git {

class TreeReader {
 public:
  // No id reads as an empty tree.
  TreeReader(Objects& objects, const Id& id);

  // False at the end, where `version` is empty.
  bool next();
  // Below zero if this entry comes first. The end comes last.
  int compare(const TreeReader& other) const;

  View name;
  Version version;

 private:
  Bytes data_;
  View rest_;
};

Version find_in_tree(Objects& objects, const Id& tree, View path);
// Visits each entry with its whole path, and enters the folders for which `visit` gives true.
void walk_tree(Objects& objects, const Id& tree, View folder, FunctionRef<bool(View path, const Version&)> visit);

}  // namespace fuelsh::git
