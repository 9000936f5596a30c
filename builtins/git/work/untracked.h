// Finding the files that the index does not have.
#pragma once

#include "builtins/git/work/ignore.h"
#include "builtins/git/work/pathspec.h"

namespace fuelsh::git {

struct UntrackedSearch {
  bool whole_folders = false;  // a folder with nothing tracked stands for its files
  bool empty_folders = false;  // even if it has none
  bool lists_ignored = false;
  bool whole_ignored = false;        // an ignored folder stands for its files, whatever `whole_folders` says
  bool spares_ignored = false;       // a folder does not stand for its files if any of them is ignored
  bool spares_repositories = false;  // they are not listed, nor is a folder that holds one
  bool stops_at_prefix = false;      // the folder where the user stands does not stand for its files
};

// In order. A folder, or a repository inside this one, ends in a slash.
struct Untracked {
  Vector<String> others;
  Vector<String> ignored;
};

Untracked find_untracked(Repository& repo, const Pathspec& pathspec, Ignore& ignore, const UntrackedSearch& search);

}  // namespace fuelsh::git
