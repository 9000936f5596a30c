// What `git status` finds, which `git commit` and others show too.
#pragma once

#include "builtins/git/base/options.h"
#include "builtins/git/work/changes.h"
#include "builtins/git/work/untracked.h"

namespace fuelsh::git {

inline constexpr View kStatusOptions = "short long porcelain? z|null branch u|untracked-files? v|verbose";

class StatusReport {
 public:
  // `base` is the commit with which the index is compared; none before the first.
  StatusReport(Repository& repo, const Options& options, const Pathspec& pathspec, const Id& base);

  // In the form that the options ask for.
  void print();
  String long_form();
  bool can_commit() const;

  bool for_commit = false;
  bool for_amend = false;
  bool for_editor = false;

 private:
  struct Row {
    const Change* staged = nullptr;
    const Change* unstaged = nullptr;
    unsigned stages = 0;  // a bit for each that a conflict has
  };

  bool has_staged() const { return !staged_.empty(); }
  void add_hint(View text);
  void add_branch();
  void add_work_in_progress();
  void add_unstaging_hint();
  void add_conflicts();
  void add_changes(const Changes& changes);
  void add_paths(View title, View command, std::span<const String> paths);
  void add_remark(View remark, View hint);
  void add_patches(bool unstaged_too);
  void add_verdict();
  Map<View, Row> rows() const;
  static String letters(const Row& row, char unchanged);
  void print_short(bool from_top, bool branch, char end);
  void print_second_version(bool branch, char end);

  Repository& repo_;
  const Options& options_;
  bool initial_;
  bool hints_;
  bool lists_untracked_;
  Changes staged_;
  Changes unstaged_;
  Vector<std::pair<View, unsigned>> conflicts_;
  Untracked untracked_;
  String text_;
};

}  // namespace fuelsh::git
