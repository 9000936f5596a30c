// The tables of --stat, --numstat and --shortstat, which `git apply` has too.
#pragma once

#include "builtins/git/diff/settings.h"

namespace fuelsh::git {

struct FileCount {
  String name;        // as it is shown
  int64_t added = 0;  // lines; or for a binary file, its new and old sizes
  int64_t deleted = 0;
  bool binary = false;
  bool unmerged = false;
};

String stat_table(std::span<const FileCount> files, const StatLayout& layout);
// " 2 files changed, 1 insertion(+)\n"
String stat_totals(std::span<const FileCount> files);
// "1\t2\t"
String numstat_counts(const FileCount& file);

}  // namespace fuelsh::git
