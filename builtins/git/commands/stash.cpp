// A stash is a commit of the working tree whose parents are HEAD, a commit of the index and, with -u, one of the
// untracked files. The log of refs/stash is the stack.
#include "builtins/git/commands/subcommands.h"
#include "builtins/git/diff/printer.h"
#include "builtins/git/history/merge_trees.h"
#include "builtins/git/history/revisions.h"
#include "builtins/git/work/checkout.h"
#include "builtins/git/work/untracked.h"
#include "builtins/git/work/worktree.h"

namespace fuelsh::git {
namespace {

constexpr View kStashRef = "refs/stash";

struct Stash {
  Stash(Repository& repo, Operands words) {
    if (words.size() > 1) leave(1, "Too many revisions specified\n");
    if (words.empty() && !repo.refs.id(kStashRef)) leave(1, "No stash entries found.\n");
    name = words.empty() || all_digits(words[0]) ? formatted("{}@{{{}}}", kStashRef, words.empty() ? "0" : words[0])
                                                 : String(words[0]);
    files = commit_named(repo, name);
    if (files == nullptr) fail(1, "{} is not a valid reference", name);
    if (files->parents.size() < 2) die("'{}' is not a stash-like commit", name);
    for (Commit* parent : files->parents) repo.commits.load(parent);
  }

  Id base() const { return files->parents[0]->tree; }
  Id staged() const { return files->parents[1]->tree; }
  Id untracked() const { return files->parents.size() > 2 ? files->parents[2]->tree : Id(); }
  // The N of stash@{N}.
  std::optional<size_t> place() const {
    View number = without_prefix(name, "refs/");
    if (!take_prefix(number, "stash@{") || !take_suffix(number, "}") || !all_digits(number)) return std::nullopt;
    return static_cast<size_t>(take_number(number));
  }

  String name;
  const Commit* files;
};

void require_on_stack(const Stash& stash) {
  if (!stash.place()) fail(1, "'{}' is not a stash reference", stash.name);
}

void drop_stash(Repository& repo, const Stash& stash, bool quiet) {
  require_on_stack(stash);
  Vector<LogEntry> log = repo.refs.log(kStashRef);
  if (*stash.place() >= log.size()) fail(1, "{}: Could not drop stash entry", stash.name);
  log.erase(log.end() - 1 - static_cast<ptrdiff_t>(*stash.place()));
  for (size_t at = 0; at < log.size(); ++at) log[at].before = at > 0 ? log[at - 1].after : Id();
  if (log.empty()) {
    repo.refs.remove(kStashRef);
  } else {
    repo.refs.write_log(kStashRef, log);
    repo.refs.write(kStashRef, log.back().after);
  }
  if (!quiet) repo.print("Dropped {} ({})\n", stash.name, stash.files->id.hex());
}

Id tree_of_files(Repository& repo, const Id& start, std::span<const String> paths) {
  Index index(repo.objects, start);
  Inspector inspector(repo);
  for (const String& path : paths) {
    const std::optional<Stat> stat = inspector.stat(path);
    if (stat && (!stat->is_directory() || submodule_head(repo, path))) stage_file(repo, index, path, *stat);
    else index.remove(path);
  }
  return index.write_tree(repo.objects);
}

// Makes the index and the files of some paths equal to the tree.
void restore_stashed_paths(Repository& repo, const Id& tree, const Pathspec& pathspec) {
  const Changes changes = compare_tree_to_files(repo, tree, pathspec);
  reset_index(repo, tree, pathspec);
  for (const Change& change : changes) {
    if (!change.before.version) remove_tracked(repo, change.path());
  }
  for (const Change& change : changes) {
    if (change.before.version) check_out(repo, *repo.index().find(change.path()));
  }
}

Status push_stash(Repository& repo, View action, Operands words) {
  const Options options("stash", words, {"m|message= q|quiet u|include-untracked a|all k|keep-index"});
  const bool quiet = options["quiet"];
  const bool takes_paths = action != "save" && action != "create";
  String note(options.value("message"));
  for (const View word : takes_paths ? Operands() : options.operands) note += concat(note.empty() ? "" : " ", word);
  const Pathspec pathspec(repo, takes_paths ? options.operands : Operands());
  Index& index = repo.lock_index();
  const bool takes_untracked = options.any("include-untracked all");
  for (const Entry* entry : index.entries()) pathspec.matches(entry->path);
  if (!takes_untracked) require_all_matched(pathspec, "Did you forget to 'git add'?\n");
  for (const View path : unmerged_paths(repo)) repo.print("{}: needs merge\n", path);
  if (index.has_conflicts()) return 1;
  const Id head = repo.head();
  if (!head) leave(1, quiet ? "" : "You do not have the initial commit yet\n");
  Ignore ignore(repo, !options["all"]);
  const Vector<String> others =
      takes_untracked ? find_untracked(repo, pathspec, ignore, {.spares_repositories = true}).others : Vector<String>();
  Vector<String> changed;
  for (const Change& change : compare_tree_to_index(repo, repo.head_tree(), pathspec))
    changed.emplace_back(change.path());
  for (const Change& change : compare_index_to_files(repo, pathspec)) {
    if (index.find(change.path())->intent_to_add && change.after.version)
      fail(1, "Entry '{}' not uptodate. Cannot merge.{}", change.path(),
           quiet ? "" : "\nCannot save the current worktree state");
    changed.emplace_back(change.path());
  }
  if (changed.empty() && others.empty()) {
    if (!quiet && action != "create") repo.print("No local changes to save\n");
    return 0;
  }
  const String branch = repo.branch().empty() ? "(no branch)" : String(without_prefix(repo.branch(), kBranches));
  const String where = concat(branch, ": ", repo.describe_commit(head));
  repo.is_stashing = true;
  const String author = repo.identity(Role::Author);
  const Id staged = index.write_tree(repo.objects);
  Vector<Id> parents{head, repo.write_commit(staged, {&head, 1}, author, concat("index on ", where, "\n"))};
  if (takes_untracked)
    parents.push_back(
        repo.write_commit(tree_of_files(repo, {}, others), {}, author, concat("untracked files on ", where, "\n")));
  const String message = note.empty() ? "WIP on " + where : formatted("On {}: {}", branch, note);
  const Id stash = repo.write_commit(tree_of_files(repo, staged, changed), parents, author, message);
  if (action == "create") {
    repo.out.line(stash.hex());
    return 0;
  }
  repo.update_ref(kStashRef, stash, message);
  if (!quiet) repo.print("Saved working directory and index state {}\n", message);
  if (takes_untracked && pathspec.empty()) run_with(run_clean, repo, {"-fdq", options["all"] ? "-x" : "-d", ":/"});
  else
    for (const String& path : others) remove_tracked(repo, path);
  if (pathspec.empty()) run_with(run_reset, repo, {"--hard", "-q"});
  else restore_stashed_paths(repo, repo.head_tree(), pathspec);
  if (options["keep-index"]) restore_stashed_paths(repo, staged, pathspec);
  repo.save_index();
  return 0;
}

bool restore_untracked(Repository& repo, const Id& tree) {
  bool restored = true;
  for (Change& change : compare_trees(repo, {}, tree)) {
    if (!exists(repo.files, change.path())) {
      write_contents(repo, change.path(), change.after.version.mode, contents_of(repo, change.after));
    } else {
      repo.tell("{} already exists, no checkout\n", change.path());
      restored = false;
    }
  }
  if (!restored) repo.tell("error: could not restore untracked files from stash\n");
  return restored;
}

bool apply_stash(Repository& repo, const Stash& stash, bool with_index, bool quiet) {
  repo.lock_index();
  for (const View path : unmerged_paths(repo)) repo.print("{}: needs merge\n", path);
  if (repo.index().has_conflicts()) return false;
  const Id ours = repo.index().write_tree(repo.objects);
  const MergeRules rules(repo, "Stash base", stash.base() == ours ? "Version stash was based on" : "Updated upstream",
                         "Stashed changes");
  Id staged;
  if (with_index && stash.staged() != stash.base() && stash.staged() != ours) {
    const MergedTree merged = merge_trees(repo, stash.base(), ours, stash.staged(), rules);
    if (!merged.conflicts.empty()) {
      repo.tell("error: conflicts in index. Try without --index.\n");
      return false;
    }
    staged = merged.tree;
    run_with(run_reset, repo, {"-q"});
  }
  const MergedTree merged = merge_trees(repo, stash.base(), ours, stash.files->tree, rules);
  bool applied = check_out_merge(repo, ours, merged);
  if (applied && !quiet)
    repo.out.write(stash.base() == stash.files->tree ? "Already up to date.\n" : View(merged.messages));
  applied &= merged.conflicts.empty();
  if (!applied && with_index) repo.tell("Index was not unstashed.\n");
  if (applied && staged) reset_index(repo, staged);
  else if (applied) unstage_all_but_new(repo, ours);
  repo.save_index();
  applied &= restore_untracked(repo, stash.untracked());
  if (!quiet) run_status(repo, {});
  return applied;
}

Status show_stash(Repository& repo, Operands words) {
  const Options options("stash show", words, {"u|include-untracked only-untracked", kDiffOptions});
  const Stash stash(repo, options.operands);
  DiffSettings settings(repo, options);
  if (options.given.size() == (options.any("include-untracked only-untracked") ? 1 : 0)) settings.stat = true;
  settings.patch |= !settings.shows_anything() && !settings.silenced;
  Changes changes = options["only-untracked"] ? Changes() : compare_trees(repo, stash.base(), stash.files->tree);
  for (Change& change :
       compare_trees(repo, {}, options.any("include-untracked only-untracked") ? stash.untracked() : Id()))
    changes.push_back(std::move(change));
  sort_by_path(changes);
  settings.choose(repo, changes);
  return print_changes(repo, settings, changes).differs && settings.exit_code ? 1 : 0;
}

Status list_stashes(Repository& repo, Operands words) {
  if (!repo.refs.id(kStashRef)) return 0;
  Vector<View> all{"--format=%gd: %gs", "-g", "--first-parent"};
  all.insert(all.end(), words.begin(), words.end());
  all.insert(all.end(), {kStashRef, "--"});
  return run_log(repo, all);
}

}  // namespace

Status run_stash(Repository& repo, Operands words) {
  if (words.empty() || words[0].starts_with('-')) return push_stash(repo, "push", words);
  const View action = words[0];
  words = words.subspan(1);
  if (is_one_of(action, "push save create")) return push_stash(repo, action, words);
  if (action == "list") return list_stashes(repo, words);
  if (action == "show") return show_stash(repo, words);
  if (action == "store") refuse("stash store");
  if (!is_one_of(action, "apply pop drop clear branch"))
    die("subcommand wasn't specified; 'push' can't be assumed due to unexpected token '{}'", action);
  const Options options("stash", words, {"q|quiet index"});
  if (action == "clear") {
    repo.refs.remove(kStashRef);
    return 0;
  }
  const bool branches = action == "branch";
  if (branches && options.operands.empty()) leave(1, "No branch name specified\n");
  const Stash stash(repo, Operands(options.operands).subspan(branches ? 1 : 0));
  if (action == "pop") require_on_stack(stash);
  if (branches && run_with(run_checkout, repo, {"-b", options.operands[0], stash.files->parents[0]->id.hex()}) != 0)
    return 1;
  if (action != "drop" && !apply_stash(repo, stash, branches || options["index"], options["quiet"])) {
    if (action == "pop") repo.print("The stash entry is kept in case you need it again.\n");
    return 1;
  }
  if (action != "apply" && (!branches || stash.place())) drop_stash(repo, stash, options["quiet"]);
  return 0;
}

}  // namespace fuelsh::git
