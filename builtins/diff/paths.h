// Comparing what two paths name: files, or directories entry by entry.
#pragma once

#include "builtins/diff/report.h"
#include "builtins/support/glob_list.h"

namespace fuelsh::diff {

inline constexpr Status kDifferent = 1;
inline constexpr Status kTrouble = 2;
inline constexpr UtilityTraits kTraits{.compatible = "GNU diffutils 3.8", .usage_status = kTrouble};

struct Settings : Rules, Layout {
  bool brief = false;
  bool report_identical = false;
  bool recursive = false;
  bool absent_is_empty = false;
  bool absent_old_is_empty = false;
  bool no_dereference = false;
  bool text = false;
  bool strip_returns = false;
  bool ignore_blank_lines = false;
  Vector<Ref<Regex>> ignored_lines;
  Vector<std::string_view> labels;
  GlobList excluded;
  bool ignore_name_case = false;
  std::optional<std::string_view> starting_file;
  String switches;  // as they were given, for the line that introduces each pair of files in a directory
};

inline bool looks_binary(std::string_view contents) { return contains(contents.substr(0, 4096), '\0'); }
// With LF for each CR LF.
Bytes without_returns(std::string_view text);

Status compare_paths(Process& process, const Settings& settings, std::string_view old_path, std::string_view new_path);

}  // namespace fuelsh::diff
