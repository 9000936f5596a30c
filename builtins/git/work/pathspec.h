// The paths that a command is limited to: files, folders and globs, from where the user stands.
#pragma once

#include "builtins/git/store/repository.h"

namespace fuelsh::git {

// A path that the user gave, from the top of the working tree. Dies if it lies outside.
String path_from_top(Repository& repo, View given);

class Pathspec {
 public:
  // What no words stand for.
  enum class Default : bool { Everything, CurrentFolder };

  struct Item {
    View given;
    String path;
    size_t literal = 0;  // how much of it is no glob
    bool excludes = false;
    bool ignores_case = false;
    Slashes slashes = Slashes::Ordinary;
    mutable bool matched = false;

    bool matches(View name, bool is_folder) const;
  };

  Pathspec() = default;
  Pathspec(Repository& repo, Operands words, Default otherwise = Default::Everything);
  static Pathspec of_path(View path);

  bool empty() const { return items.empty(); }
  // Notes which items matched.
  bool matches(View path, bool is_folder = false) const;
  // Whether anything under the folder might match.
  bool reaches_into(View folder) const;

  Vector<Item> items;
};

// Fails on the words that have matched nothing so far.
void require_all_matched(const Pathspec& pathspec, View advice = {});

}  // namespace fuelsh::git
