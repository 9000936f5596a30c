// Comparing what two paths name: files, or directories entry by entry.
#pragma once

#include "builtins/diff/report.h"

namespace fuelsh::diff {

inline constexpr Status kDifferent = 1;
inline constexpr Status kTrouble = 2;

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
  Vector<String> excluded;
  std::optional<std::string_view> starting_file;
  String switches;  // as they were given, for the line that introduces each pair of files in a directory
};

Status compare_paths(Process& process, const Settings& settings, std::string_view old_path, std::string_view new_path);

}  // namespace fuelsh::diff
