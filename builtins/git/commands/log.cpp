// log, show, reflog and rev-list: the commands that list commits.
#include "builtins/git/commands/subcommands.h"
#include "builtins/git/diff/printer.h"
#include "builtins/git/history/graph.h"
#include "builtins/git/history/pretty.h"
#include "builtins/git/history/walk.h"
#include "builtins/git/store/trees.h"
#include "runtime/base/recursion.h"

namespace fuelsh::git {
namespace {

constexpr View kLogOptions = "graph follow m c cc no-diff-merges diff-merges= g|walk-reflogs full-diff root";

class LogPrinter {
 public:
  LogPrinter(Repository& repo, const Options& options, View usual_format)
      : repo_(repo),
        options_(options),
        revisions_(repo, options),
        rules_(repo, options),
        pretty_(repo, options, usual_format),
        settings_(repo, options),
        paths_(repo, revisions_.paths),
        follows_(options["follow"]) {
    if (follows_ && paths_.items.size() != 1) die("--follow requires exactly one pathspec");
    if (!follows_) rules_.paths = paths_;
    if (options["full-diff"]) paths_ = {};
    if (options["graph"]) {
      if (rules_.reversed) die("options '--reverse' and '--graph' cannot be used together");
      graph_.emplace();
      if (rules_.order == WalkRules::Order::Date) rules_.order = WalkRules::Order::Branches;
    }
    rules_.joins_parents = options.any("graph parents");
    if (!revisions_.any_given) {
      if (!repo.head())
        die("your current branch '{}' does not have any commits yet", without_prefix(repo.branch(), kBranches));
      revisions_.tips.push_back({repo.head(), "HEAD"});
    }
    choose_for_merges();
  }

  Status show_history() {
    CommitWalk walk(repo_, revisions_.tips, rules_);
    while (Commit* commit = failed(repo_.out.error()) ? nullptr : walk.next()) {
      const Shown shown{commit, rules_.joins_parents ? walk.parents_of(commit) : commit->parents, walk.is_left(commit)};
      if (graph_) {
        Vector<Commit*> parents;
        for (Commit* parent : shown.parents.first(rules_.first_parent ? std::min<size_t>(shown.parents.size(), 1)
                                                                      : shown.parents.size())) {
          if (walk.would_give(parent)) parents.push_back(parent);
        }
        if (parents.size() > 2) repo_.process.kernel().note_unsupported("git", "its exact graph of an octopus merge");
        graph_->advance(commit, parents, !options_["left-right"] ? '*' : shown.left ? '<' : '>');
      }
      if (!show(shown)) walk.pass_over();
    }
    return status_;
  }

  Status show_ref_logs() {
    if (!rules_.searches.empty() || !rules_.paths.empty() || rules_.reversed || graph_ ||
        options_.any("since until all"))
      refuse("choosing among the entries of a reflog");
    pretty_.abbreviates |= options_.command == "reflog" && !options_.turned_off("abbrev-commit");
    for (const Tip& tip : revisions_.tips) {
      View from = tip.name;
      const View name = from.substr(0, from.find("@{"));
      from.remove_prefix(std::min(name.size() + 2, from.size()));
      const Vector<LogEntry> log = repo_.refs.log(name.empty() ? repo_.branch() : ref_named(repo_, name));
      for (auto back = static_cast<size_t>(take_number(from)); back < log.size() && rules_.most != 0; ++back) {
        const LogEntry& entry = log[log.size() - 1 - back];
        if (!entry.after || rules_.skip-- > 0) continue;
        const Commit* commit = repo_.commits.get(entry.after);
        if (show({.commit = commit, .parents = commit->parents, .entry = &entry, .ref = name, .back = back}))
          --rules_.most;
      }
    }
    return status_;
  }

  Status show_objects() {
    if (rules_.most >= 0 || std::ranges::any_of(revisions_.tips, &Tip::excluded)) return show_history();
    for (const Tip& tip : revisions_.tips) show_object(tip.id, tip.name);
    return status_;
  }

 private:
  enum class Merges : uint8_t { Nothing, FirstParent, EachParent, Combined, Dense };

  void choose_for_merges() {
    const bool is_show = options_.command == "show";
    View way = options_.last_of("m c cc no-diff-merges diff-merges");
    const bool implies_patch = is_show || (!way.empty() && way != "m" && way != "no-diff-merges");
    way = options_.value(way, way);
    if (is_one_of(way, "m separate on")) merges_ = rules_.first_parent ? Merges::FirstParent : Merges::EachParent;
    else if (is_one_of(way, "c combined")) merges_ = Merges::Combined;
    else if (is_one_of(way, "1 first-parent") || (way.empty() && rules_.first_parent)) merges_ = Merges::FirstParent;
    else if (is_one_of(way, "cc dense-combined") || (way.empty() && is_show)) merges_ = Merges::Dense;
    else if (!way.empty() && !is_one_of(way, "no-diff-merges off none")) options_.refuse_value("diff-merges");
    settings_.patch |= implies_patch && !settings_.shows_anything() && !settings_.silenced;
  }

  void show_object(const Id& id, View name) {
    const Object object = repo_.objects.find(id);
    if (object.type == Type::Blob) return repo_.out.write(object.data);
    if (object.type == Type::Commit) {
      const Tip tips[] = {{id}};
      rules_.only_tips = true;
      const Commit* commit = std::exchange(shown_already_[repo_.commits.get(id)], 1) == 0
                                 ? CommitWalk(repo_, tips, rules_).next()
                                 : nullptr;
      if (commit != nullptr) show({commit, commit->parents});
      return;
    }
    if (std::exchange(shown_any_, true)) repo_.out.put('\n');
    if (object.type == Type::Tree) {
      repo_.print("tree {}\n\n", name);
      for (TreeReader entry(repo_.objects, id); entry.next();)
        repo_.print("{}{}\n", entry.name, entry.version.is_folder() ? "/" : "");
      return;
    }
    const View tagger = field_of(object.data, "tagger");
    repo_.print("tag {}\n{}\n{}", field_of(object.data, "tag"),
                tagger.empty() ? "" : pretty_.person_lines("Tagger", Person::parse(tagger)), message_of(object.data));
    const Id target = Id::from_hex(field_of(object.data, "object")).value_or(Id());
    if (!repo_.objects.has(target)) fail(kFatalStatus, "Could not read object {}", target.hex());
    descend([&] { show_object(target, name); });
  }

  String margin() { return graph_ ? graph_->next_row() : String(); }

  void write_lines(View text) {
    if (!graph_) return repo_.out.write(text);
    while (!text.empty()) repo_.out.line(concat(margin(), take_line(text)));
  }

  void print_entry(const Shown& shown) {
    Writer& out = repo_.out;
    const char end = settings_.zero_ended ? '\0' : '\n';
    if (std::exchange(shown_any_, true) && !pretty_.terminates)
      out.line(graph_ && ended_line_ && end != 0 ? graph_->separator() : "", end);
    if (graph_) out.write(graph_->rows_to_commit());
    const String text = pretty_.heading(shown, graph_.has_value()) + pretty_.body(shown);
    ended_line_ = text.ends_with('\n');
    for (View rest = text; !rest.empty();) {
      const bool ended = contains(rest, '\n');
      out.write(take_line(rest));
      if (ended) out.write(rest.empty() ? "\n" : "\n" + margin());
    }
    while (graph_ && !graph_->is_settled()) out.write(ended_line_ ? margin() + '\n' : '\n' + margin());
    if (pretty_.terminates && !pretty_.is_empty()) out.line(ended_line_ ? margin() : "", end);
  }

  void print_diff(DiffSettings settings, Changes& changes) {
    if (graph_) settings.layout.width -= static_cast<int64_t>(graph_->width());
    if (print_changes(repo_, settings, changes, [&](View text) { write_lines(text); }).has_blemishes) status_ = 2;
  }

  Changes changes_from(const Id& tree, const Commit& commit) {
    Changes changes = compare_trees(repo_, tree, commit.tree, paths_);
    if (follows_ && changes.size() == 1 && changes[0].letter() == 'A') {
      Changes all = compare_trees(repo_, tree, commit.tree);
      std::erase_if(all,
                    [&](const Change& change) { return change.after.version && change.path() != changes[0].path(); });
      find_renames(repo_, all, settings_.renames);
      for (Change& change : all) {
        if (!change.renamed()) continue;
        paths_ = Pathspec::of_path(change.before.path);
        return {change};
      }
    }
    settings_.choose(repo_, changes);
    return changes;
  }

  // False if there are no changes.
  bool show_against(const Shown& shown, const Id& tree) {
    Changes changes = changes_from(tree, *shown.commit);
    if (changes.empty()) return false;
    print_entry(shown);
    if (settings_.shows_anything() && !pretty_.is_oneline() && !pretty_.is_empty())
      repo_.out.line(concat(margin(), settings_.stat && settings_.patch ? "---" : ""));
    print_diff(settings_, changes);
    return true;
  }

  void show_combined(const Shown& shown) {
    const Commit& commit = *shown.commit;
    print_entry(shown);
    if (!settings_.shows_anything()) return;
    if (settings_.raw) refuse("--raw for a merge");
    if (!pretty_.is_empty()) repo_.out.line(margin(), settings_.zero_ended ? '\0' : '\n');
    StringMap<Changes> by_path;
    for (Commit* parent : commit.parents) {
      Changes changes = changes_from(repo_.commits.load(parent)->tree, commit);
      for (const Change& change : changes) by_path[change.path()].push_back(change);
      DiffSettings counts = settings_;
      counts.patch = counts.names = counts.check = false;
      if (parent == commit.parents[0]) print_diff(counts, changes);
    }
    bool gap = settings_.stat || settings_.numstat || settings_.shortstat;
    for (const auto& path : by_path) {
      if (path.value.size() != commit.parents.size()) continue;
      Vector<Side> parents;
      String letters;
      for (const Change& change : path.value) {
        parents.push_back(change.before);
        letters += change.letter();
      }
      Side result = path.value[0].after;
      if (settings_.names)
        write_lines(concat(settings_.letters ? letters + '\t' : "", repo_.quoted(result.path), "\n"));
      if (settings_.patch)
        write_lines(concat(std::exchange(gap, false) ? "\n" : "",
                           combined_patch(repo_, settings_, parents, result, merges_ == Merges::Dense)));
    }
  }

  // False if it was left out, for having none of the changes that were asked for.
  bool show(Shown shown) {
    const std::span<Commit*> parents = shown.commit->parents;
    const bool needs_changes = follows_ || settings_.pickaxe || !settings_.wanted_letters.empty();
    bool any = false;
    if (parents.size() > 1 && merges_ >= Merges::Combined) {
      show_combined(shown);
      return true;
    }
    if ((needs_changes || settings_.shows_anything()) && (parents.size() < 2 || merges_ != Merges::Nothing)) {
      if (parents.empty()) any = show_against(shown, {});
      for (Commit* parent : parents) {
        if (parents.size() > 1 && merges_ == Merges::EachParent) shown.against = parent;
        any |= show_against(shown, repo_.commits.load(parent)->tree);
        if (std::exchange(shown.against, nullptr) == nullptr) break;
      }
    }
    if (!any && !needs_changes) print_entry(shown);
    return any || !needs_changes;
  }

  Repository& repo_;
  const Options& options_;
  Revisions revisions_;
  WalkRules rules_;
  Pretty pretty_;
  DiffSettings settings_;
  Pathspec paths_;
  bool follows_;
  Merges merges_ = Merges::Nothing;
  std::optional<Graph> graph_;
  CommitTable<uint8_t> shown_already_;
  bool shown_any_ = false;
  bool ended_line_ = true;
  Status status_ = 0;
};

Options log_options(View command, Operands words) {
  return {command, words, {kLogOptions, kWalkOptions, kTipOptions, kPrettyOptions, kDiffOptions}};
}

}  // namespace

Status run_log(Repository& repo, Operands words) {
  const Options options = log_options("log", words);
  LogPrinter printer(repo, options, repo.config.text("format.pretty", "medium"));
  return options["walk-reflogs"] ? printer.show_ref_logs() : printer.show_history();
}

Status run_show(Repository& repo, Operands words) {
  const Options options = log_options("show", words);
  return LogPrinter(repo, options, repo.config.text("format.pretty", "medium")).show_objects();
}

Status run_reflog(Repository& repo, Operands words) {
  const View action = words.empty() ? "" : words[0];
  if (action == "expire" || action == "delete") refuse(concat("reflog ", action));
  if (action == "exists") return words.size() == 2 && repo.refs.has_log(words[1]) ? 0 : 1;
  const Options options = log_options("reflog", words.subspan(action == "show" ? 1 : 0));
  return LogPrinter(repo, options, "oneline").show_ref_logs();
}

Status run_rev_list(Repository& repo, Operands words) {
  const Options options("rev-list", words,
                        {"count quiet abbrev? no-commit-header timestamp", kWalkOptions, kTipOptions, kPrettyOptions});
  const Revisions revisions(repo, options);
  if (!revisions.any_given) options.usage("[OPTION]... COMMIT... [--] [PATH]...");
  WalkRules rules(repo, options);
  rules.paths = Pathspec(repo, revisions.paths);
  rules.joins_parents = options["parents"];
  Pretty pretty(repo, options, "oneline");
  const bool has_format = options.any("pretty format oneline");
  const bool counts = options["count"];
  const bool prints = !counts && !options["quiet"];
  size_t totals[2] = {};
  CommitWalk walk(repo, revisions.tips, rules);
  while (const Commit* commit = failed(repo.out.error()) ? nullptr : walk.next()) {
    const Shown shown{commit, rules.joins_parents ? walk.parents_of(commit) : commit->parents, walk.is_left(commit)};
    ++totals[shown.left ? 0 : 1];
    if (!prints) continue;
    if (options["timestamp"]) repo.print("{} ", commit->date);
    if (!pretty.is_custom() || !options["no-commit-header"]) {
      repo.print("{}{}{}", pretty.is_oneline() ? "" : "commit ",
                 !options["left-right"] ? ""
                 : shown.left           ? "<"
                                        : ">",
                 pretty.abbreviates ? pretty.short_id(commit->id) : commit->id.hex());
      for (const Commit* parent : rules.joins_parents ? shown.parents : std::span<Commit* const>())
        repo.print(" {}", parent->id.hex());
      repo.out.put(has_format && pretty.is_oneline() ? ' ' : '\n');
    }
    if (const String body = has_format ? pretty.body(shown) : ""; !body.empty() || (has_format && pretty.is_oneline()))
      repo.out.line(body);
  }
  if (counts && options["left-right"]) repo.print("{}\t{}\n", totals[0], totals[1]);
  else if (counts) repo.print("{}\n", totals[0] + totals[1]);
  return 0;
}

}  // namespace fuelsh::git
