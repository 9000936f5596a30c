// How two trees differ, path by path.
#pragma once

#include "host/agents/file_view.h"

namespace fuelsh {

// One side is missing for what was created or deleted. A folder's path ends in a slash, so it never pairs with a file.
struct FilePair {
  String path;
  std::optional<FileView> earlier;
  std::optional<FileView> later;
};

enum class GitFolders : bool { Skip, Enter };

// Shows each path under the folder `root` that differs, in name order, until `visit` says no. It charges the current
// meter.
void compare_trees(const Tree& earlier, const Tree& later, std::string_view root, GitFolders git,
                   FunctionRef<bool(const FilePair&)> visit);

// As Sandbox::changes and Sandbox::diff, for earlier files that are no sandbox's.
Changes changes_since(const Tree& earlier, const Sandbox& sandbox, std::string_view root);
std::string patch_since(const Tree& earlier, const Sandbox& sandbox, std::string_view root);

// For comparing the files of two sandboxes, which scripts may have made to take any time or room.
void within_comparison_budget(FunctionRef<void()> work);

}  // namespace fuelsh
