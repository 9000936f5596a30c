#include "builtins/git/history/walk.h"

#include <algorithm>

#include "builtins/git/work/changes.h"

namespace fuelsh::git {

WalkRules::WalkRules(Repository& repo, const Options& options)
    : skip(options.number("skip", 0)),
      most(options.number("max-count", -1)),
      fewest_parents(options.number("min-parents", options["merges"] ? 2 : 0)),
      most_parents(options.number("max-parents", options["no-merges"] ? 1 : -1)),
      all_searches(options["all-match"]),
      inverted_search(options["invert-grep"]),
      first_parent(options["first-parent"]),
      full_history(options.any("full-history ancestry-path")),
      ancestry_path(options["ancestry-path"]),
      reversed(options["reverse"]),
      only_tips(options.last_of("no-walk do-walk") == "no-walk"),
      tips_as_given(options.value("no-walk") == "unsorted") {
  if (most_parents < 0) most_parents = INT32_MAX;
  if (options["since"]) since = parse_rough_date(repo.process, options.value("since")).seconds;
  if (options["until"]) until = parse_rough_date(repo.process, options.value("until")).seconds;
  if (options.any("left-only right-only")) only_left = options["left-only"];
  if (const View name = options.last_of("topo-order date-order author-date-order"); !name.empty())
    order = name == "topo-order"   ? Order::Branches
            : name == "date-order" ? Order::DescentThenDate
                                   : Order::DescentThenAuthorDate;
  const RegexOptions syntax{
      .syntax = regex_syntax_of(options), .ignore_case = options["regexp-ignore-case"], .multiline = true};
  for (const View field : {"author", "committer", "grep"}) {
    for (const View pattern : options.values(field)) {
      CompiledRegex compiled = compile_regex(repo.process.kernel(), pattern, syntax);
      if (!compiled.regex) die("{}, '{}': {}", field == "grep" ? "command line" : "header", pattern, compiled.error);
      searches.push_back({field == "grep" ? "" : field, std::move(compiled.regex)});
    }
  }
}

RegexSyntax regex_syntax_of(const Options& options) {
  const View name = options.last_of("basic-regexp extended-regexp fixed-strings perl-regexp");
  return name == "extended-regexp" ? RegexSyntax::Extended
         : name == "fixed-strings" ? RegexSyntax::Literal
         : name == "perl-regexp"   ? RegexSyntax::Perl
                                   : RegexSyntax::Basic;
}

CommitWalk::CommitWalk(Repository& repo, std::span<const Tip> tips, WalkRules rules)
    : repo_(repo), rules_(std::move(rules)) {
  bool excludes = false;
  for (const Tip& tip : tips) {
    const Id id = peel(repo.objects, tip.id, Type::Commit);
    if (!id) continue;
    Commit* commit = repo.commits.get(id);
    if (rules_.tips_as_given && !node(commit).seen) gathered_.push_back(commit);
    enqueue(commit);
    node(commit).left |= tip.left;
    if (!tip.excluded) continue;
    excludes = node(commit).excluded = node(commit).bottom = true;
    exclude_ancestors(commit);
  }
  rules_.only_tips &= !excludes;
  is_gathered_ = rules_.only_tips && rules_.tips_as_given;
  if (!is_gathered_) gathered_.clear();
  if (!rules_.only_tips && (excludes || rules_.order != WalkRules::Order::Date || rules_.joins_parents)) gather();
  std::ranges::reverse(gathered_);
}

CommitWalk::Node& CommitWalk::node(const Commit* commit) {
  Node*& known = nodes_[commit];
  if (known == nullptr) known = arena_.make<Node>();
  return *known;
}

void CommitWalk::enqueue(Commit* commit) {
  if (std::exchange(node(commit).seen, true)) return;
  node(commit).parents = repo_.commits.load(commit)->parents;
  queue_.push(commit);
}

// As far as they have been read.
void CommitWalk::exclude_ancestors(Commit* commit) {
  for (Vector<Commit*> pending{commit}; !pending.empty();) {
    const Commit* next = pending.back();
    pending.pop_back();
    for (Commit* parent : next->parents) {
      charge(price::kItem);
      if (!std::exchange(node(parent).excluded, true)) pending.push_back(parent);
    }
  }
}

void CommitWalk::expand(Commit* commit) {
  Node& own = node(commit);
  own.expanded = true;
  if (own.excluded) exclude_ancestors(commit);
  else if (!rules_.paths.empty()) simplify(commit);
  if (rules_.only_tips) return;
  for (Commit* parent : own.parents) {
    node(parent).left |= own.left;
    enqueue(parent);
    if (own.excluded) exclude_ancestors(parent);
    else if (rules_.first_parent) break;
  }
}

void CommitWalk::simplify(Commit* commit) {
  Node& own = node(commit);
  const auto differs = [&](const Id& tree) { return !compare_trees(repo_, tree, commit->tree, rules_.paths).empty(); };
  bool any_matters = false;
  bool changed[2] = {};  // from a parent that does not matter, and from one that does
  for (size_t at = 0; at < own.parents.size() && (at == 0 || !rules_.first_parent); ++at) {
    Commit* parent = repo_.commits.load(own.parents[at]);
    any_matters |= matters(parent);
    if (differs(parent->tree)) {
      changed[matters(parent) ? 1 : 0] = true;
    } else if (!rules_.full_history && matters(parent)) {
      own.parents = own.parents.subspan(at, 1);
      own.dull = true;
      return;
    }
  }
  own.dull = own.parents.empty() ? !differs({}) : !changed[any_matters ? 1 : 0];
}

void CommitWalk::gather() {
  // Clocks differ, so it looks a little further once only excluded commits seem to be left.
  constexpr int kPatience = 5;
  int patience = kPatience;
  int64_t oldest = INT64_MAX;
  const auto is_wanted = [&](const CommitQueue::Waiting& waiting) {
    charge(price::kStep);
    return !node(waiting.commit).excluded;
  };
  while (!queue_.empty() && patience > 0) {
    Commit* commit = queue_.pop();
    node(commit).excluded |= commit->date < rules_.since;
    expand(commit);
    if (!node(commit).excluded) {
      oldest = commit->date;
      gathered_.push_back(commit);
    } else if (!queue_.empty()) {
      patience = oldest <= queue_.waiting()[0].date || std::ranges::any_of(queue_.waiting(), is_wanted) ? kPatience
                                                                                                        : patience - 1;
    }
  }
  is_gathered_ = true;
  if (rules_.ancestry_path) keep_descendants_of_bottoms();
  if (rules_.order != WalkRules::Order::Date) order_by_descent();
}

void CommitWalk::keep_descendants_of_bottoms() {
  CommitTable<uint8_t> descends;
  for (bool more = true; std::exchange(more, false);) {
    for (size_t at = gathered_.size(); at-- > 0;) {
      for (const Commit* parent : gathered_[at]->parents) {
        charge(price::kItem);
        if (descends[parent] != 0 || node(parent).bottom) more |= std::exchange(descends[gathered_[at]], 1) == 0;
      }
    }
  }
  for (const Commit* commit : gathered_) node(commit).excluded |= descends[commit] == 0;
}

// No parent comes before any of its children.
void CommitWalk::order_by_descent() {
  for (const Commit* commit : gathered_) node(commit).children = 1;
  for (const Commit* commit : gathered_) {
    charge(price::kItem);
    for (const Commit* parent : parents_of(commit)) node(parent).children += node(parent).children > 0 ? 1 : 0;
  }
  // A branch is followed to its end by giving the latest arrival the latest date.
  CommitQueue ready;
  int64_t arrivals = 0;
  const auto offer = [&](Commit* commit) {
    if (rules_.order == WalkRules::Order::Branches) ready.push(commit, arrivals);
    else
      ready.push(commit,
                 rules_.order == WalkRules::Order::DescentThenDate ? commit->date : commit->author().when.seconds);
  };
  for (Commit* commit : std::exchange(gathered_, {})) {
    if (node(commit).children == 1) offer(commit);
  }
  while (!ready.empty()) {
    for (Commit* parent : parents_of(gathered_.emplace_back(ready.pop()))) {
      ++arrivals;
      if (node(parent).children > 1 && --node(parent).children == 1) offer(parent);
    }
  }
}

void CommitWalk::join_parents(Commit* commit) {
  Vector<Commit*> joined;
  for (Commit* parent : parents_of(commit)) {
    while (parent != nullptr && node(parent).dull && !node(parent).excluded) {
      charge(price::kItem);
      Vector<Commit*> further(parents_of(parent).begin(), parents_of(parent).end());
      if (further.size() > 1 && !rules_.first_parent) {
        std::erase_if(further, [&](const Commit* other) { return !matters(other); });
        if (further.size() != 1) break;
      }
      parent = further.empty() ? nullptr : further[0];
    }
    charge(std::ssize(joined) * price::kStep);
    if (parent != nullptr && std::ranges::find(joined, parent) == joined.end()) joined.push_back(parent);
  }
  node(commit).parents = arena_.copy(std::span<Commit* const>(joined));
}

// It needs one match for each field that is searched.
bool CommitWalk::is_found(const Commit* commit) const {
  for (const View field : {"author", "committer", ""}) {
    size_t asked = 0;
    size_t found = 0;
    for (const WalkRules::Search& search : rules_.searches) {
      if (search.field != field) continue;
      ++asked;
      found += search.regex->matches(field.empty()
                                         ? String(commit->message())
                                         : repo_.mailmap().of(Person::parse(field_of(commit->text, field))).address())
                   ? 1
                   : 0;
    }
    const bool enough = field.empty() && rules_.all_searches ? found == asked : found > 0;
    if (asked > 0 && enough == (field.empty() && rules_.inverted_search)) return false;
  }
  return true;
}

bool CommitWalk::would_give(Commit* commit) {
  const Node& own = node(commit);
  const int64_t parents = std::ssize(own.parents);
  if (own.excluded || repo_.commits.load(commit)->date > rules_.until || rules_.only_left == !own.left) return false;
  if (parents < rules_.fewest_parents || parents > rules_.most_parents || !is_found(commit)) return false;
  // A dull merge still holds a graph together.
  return !own.dull || (rules_.joins_parents &&
                       std::ranges::count_if(own.parents, [&](const Commit* parent) { return matters(parent); }) > 1);
}

Commit* CommitWalk::next_wanted() {
  while (rules_.most != 0 && (is_gathered_ ? !gathered_.empty() : !queue_.empty())) {
    charge(2 * price::kItem);
    Commit* commit = is_gathered_ ? gathered_.back() : queue_.pop();
    if (is_gathered_) gathered_.pop_back();
    if (commit->date < rules_.since) continue;
    if (!node(commit).expanded) expand(commit);
    if (!would_give(commit) || rules_.skip-- > 0) continue;
    if (rules_.joins_parents && !rules_.paths.empty()) join_parents(commit);
    rules_.most -= rules_.most > 0 ? 1 : 0;
    return commit;
  }
  return nullptr;
}

Commit* CommitWalk::next() {
  if (!rules_.reversed) return next_wanted();
  if (!std::exchange(is_turned_, true)) {
    while (Commit* commit = next_wanted()) turned_.push_back(commit);
  }
  if (turned_.empty()) return nullptr;
  Commit* commit = turned_.back();
  turned_.pop_back();
  return commit;
}

std::pair<size_t, size_t> count_apart(Repository& repo, const Id& ours, const Id& theirs) {
  const auto count = [&](const Id& from, const Id& without) {
    const Tip tips[] = {{from}, {without, "", true}};
    size_t commits = 0;
    for (CommitWalk walk(repo, tips, {}); walk.next() != nullptr;) ++commits;
    return commits;
  };
  if (ours == theirs) return {};
  return {count(ours, theirs), count(theirs, ours)};
}

}  // namespace fuelsh::git
