// Going through history, the newest commit first.
//
// A plain walk reads only as far as its caller asks. One that excludes commits or orders them by descent reads all that
// it will give first. With paths, a commit that leaves them as a parent had them is dull: it is not given, and only
// that parent is followed.
#pragma once

#include "builtins/git/history/ancestry.h"
#include "builtins/git/history/revisions.h"
#include "builtins/git/work/pathspec.h"
#include "runtime/regex/regex.h"

namespace fuelsh::git {

inline constexpr View kWalkOptions =
    "#|n|max-count= skip= after|since= before|until= author= committer= grep= all-match invert-grep "
    "i|regexp-ignore-case E|extended-regexp F|fixed-strings P|perl-regexp basic-regexp merges no-merges min-parents= "
    "max-parents= first-parent full-history ancestry-path topo-order date-order author-date-order reverse no-walk? "
    "do-walk left-only right-only";

// By -E, -F and -P.
RegexSyntax regex_syntax_of(const Options& options);

struct WalkRules {
  enum class Order : uint8_t { Date, Branches, DescentThenDate, DescentThenAuthorDate };
  struct Search {
    View field;  // empty for the message
    Ref<Regex> regex;
  };

  WalkRules() = default;
  WalkRules(Repository& repo, const Options& options);

  int64_t skip = 0;
  int64_t most = -1;
  int64_t since = INT64_MIN;
  int64_t until = INT64_MAX;
  int64_t fewest_parents = 0;
  int64_t most_parents = INT32_MAX;
  Vector<Search> searches;
  bool all_searches = false;
  bool inverted_search = false;
  bool first_parent = false;
  bool full_history = false;
  bool ancestry_path = false;
  bool joins_parents = false;  // past dull commits, for a graph
  bool reversed = false;
  bool only_tips = false;
  bool tips_as_given = false;
  std::optional<bool> only_left;
  Order order = Order::Date;
  Pathspec paths;
};

class CommitWalk {
 public:
  CommitWalk(Repository& repo, std::span<const Tip> tips, WalkRules rules);

  // Null at the end.
  Commit* next();
  // Takes back one of the count, for a commit that the caller had no use for.
  void pass_over() { rules_.most += rules_.most >= 0 ? 1 : 0; }
  // As the walk sees them.
  std::span<Commit* const> parents_of(const Commit* commit) { return node(commit).parents; }
  bool would_give(Commit* commit);
  bool is_left(const Commit* commit) { return node(commit).left; }

 private:
  struct Node {
    std::span<Commit*> parents;
    uint32_t children = 0;  // one more than those not yet placed, while ordering
    bool seen = false;
    bool expanded = false;
    bool excluded = false;
    bool bottom = false;  // excluded by name
    bool dull = false;
    bool left = false;
  };

  Node& node(const Commit* commit);
  bool matters(const Commit* commit) { return !node(commit).excluded || node(commit).bottom; }
  void enqueue(Commit* commit);
  void exclude_ancestors(Commit* commit);
  void expand(Commit* commit);
  void simplify(Commit* commit);
  void gather();
  void keep_descendants_of_bottoms();
  void order_by_descent();
  void join_parents(Commit* commit);
  bool is_found(const Commit* commit) const;
  Commit* next_wanted();

  Repository& repo_;
  WalkRules rules_;
  Arena arena_;
  CommitTable<Node*> nodes_;
  CommitQueue queue_;
  Vector<Commit*> gathered_;  // the next one last
  bool is_gathered_ = false;
  Vector<Commit*> turned_;  // for --reverse
  bool is_turned_ = false;
};

// How many commits each of the two has that the other lacks.
std::pair<size_t, size_t> count_apart(Repository& repo, const Id& ours, const Id& theirs);

}  // namespace fuelsh::git
