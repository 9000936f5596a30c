// The options that diff, log, show and stash share, which choose among changes and say how they are shown.
#pragma once

#include "builtins/git/base/options.h"
#include "builtins/git/diff/hunks.h"
#include "builtins/git/diff/renames.h"

namespace fuelsh::git {

inline constexpr View kDiffOptions =
    "p|u|patch s|no-patch U|unified? raw patch-with-raw patch-with-stat stat? stat-width= stat-name-width= stat-count= "
    "stat-graph-width= compact-summary numstat shortstat summary name-only name-status check z full-index binary "
    "abbrev? "
    "M|find-renames? no-renames l= diff-filter= R relative? a|text w|ignore-all-space b|ignore-space-change "
    "ignore-space-at-eol ignore-cr-at-eol ignore-blank-lines inter-hunk-context= W|function-context exit-code quiet "
    "minimal patience histogram diff-algorithm= indent-heuristic src-prefix= dst-prefix= no-prefix color? word-diff? "
    "no-ext-diff no-textconv no-color-moved ignore-submodules? S= G= pickaxe-regex pickaxe-all D|irreversible-delete "
    "output=";

// Refuses --color, which only a terminal would want (L-GIT-001).
void refuse_colour(const Options& options);

struct StatLayout {
  int64_t width = 80;
  int64_t name_width = 0;  // these three are limits, unless they are 0
  int64_t graph_width = 0;
  int64_t count = 0;
};

struct DiffSettings {
  // From the repository's settings alone.
  explicit DiffSettings(Repository& repo);
  DiffSettings(Repository& repo, const Options& options);

  bool shows_anything() const { return patch || stat || numstat || shortstat || summary || raw || names || check; }
  // Finds renames, and keeps only the changes that were asked for.
  void choose(Repository& repo, Changes& changes) const;

  bool patch = false;
  bool stat = false;
  bool numstat = false;
  bool shortstat = false;
  bool summary = false;
  bool compact_summary = false;
  bool raw = false;
  bool names = false;
  bool letters = false;  // before the names
  bool check = false;
  bool silenced = false;  // by -s or --quiet
  bool exit_code = false;
  bool zero_ended = false;
  bool binary = false;
  bool as_text = false;
  bool reversed = false;
  bool omits_deleted = false;
  bool by_words = false;
  size_t digits = 0;  // of an id; 0 for the usual number
  bool full_index = false;
  View prefixes[2] = {"a/", "b/"};
  View relative;  // only the paths that start with this, and without it
  StatLayout layout;
  HunkRules rules;
  bool finds_renames = true;
  RenameRules renames;
  View wanted_letters;
  Ref<Regex> pickaxe;
  bool pickaxe_counts = false;  // -S, which asks whether the number of matches changed; -G looks at changed lines
  bool pickaxe_all = false;
  bool ignores_submodules = false;
};

}  // namespace fuelsh::git
