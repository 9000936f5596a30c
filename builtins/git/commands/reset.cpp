#include "builtins/git/commands/subcommands.h"
#include "builtins/git/history/branches.h"
#include "builtins/git/history/revisions.h"
#include "builtins/git/work/checkout.h"

namespace fuelsh::git {
namespace {

// Takes the revision off the front of the operands, if one is there.
View take_reset_target(Repository& repo, const Options& options, Operands& paths) {
  if (options.before_dashes().empty()) return "HEAD";
  const View word = paths[0];
  if (options.has_dashes() && options.before_dashes().size() == 1) return std::exchange(paths, paths.subspan(1))[0];
  if (paths.size() == 1 ? commit_named(repo, word) != nullptr : static_cast<bool>(tree_named(repo, word))) {
    require_not_a_path(repo, word);
    return std::exchange(paths, paths.subspan(1))[0];
  }
  if (!could_be_path(repo, word)) die_of_unknown_name(repo, word);
  return "HEAD";
}

void list_unstaged(Repository& repo) {
  const Changes changes = compare_index_to_files(repo, {}, 0);
  if (!changes.empty()) repo.print("Unstaged changes after reset:\n");
  for (const Change& change : changes) repo.print("{}\t{}\n", change.letter(), change.path());
}

}  // namespace

Status run_reset(Repository& repo, Operands words) {
  const Options options("reset", words, {"q|quiet soft mixed hard merge keep refresh"});
  const View given_mode = options.last_of("soft mixed hard merge keep");
  const View mode = given_mode.empty() ? "mixed" : given_mode;
  Operands paths = options.operands;
  const View name = take_reset_target(repo, options, paths);
  const Id head = repo.head();
  const Commit* commit = commit_named(repo, name);
  const Id tree = tree_named(repo, name);
  if ((head || name != "HEAD") && (paths.empty() ? commit == nullptr : !tree))
    die("Failed to resolve '{}' as a valid {}.", name, paths.empty() ? "revision" : "tree");
  if (!paths.empty() && mode != "mixed") die("Cannot do {} reset with paths.", mode);
  if (!paths.empty() && !given_mode.empty())
    repo.tell("warning: --mixed with paths is deprecated; use 'git reset -- <paths>' instead.\n");
  if (mode != "soft") repo.require_working_tree();
  repo.lock_index();
  if ((mode == "soft" || mode == "keep") && (repo.has_file("MERGE_HEAD") || repo.index().has_conflicts()))
    die("Cannot do a {} reset in the middle of a merge.", mode);
  if ((mode == "merge" && !back_out_to(repo, tree)) ||
      (mode == "keep" && !switch_trees(repo, repo.head_tree(), tree, Purpose::Reset)))
    die("Could not reset index file to revision '{}'.", name);
  if (mode == "hard") force_tree(repo, tree);
  if (mode == "mixed" || mode == "keep") reset_index(repo, tree, Pathspec(repo, paths));
  if (mode == "mixed" && !options["quiet"] && options.flag("refresh", true)) list_unstaged(repo);
  repo.save_index();
  if (!paths.empty()) return 0;
  if (commit != nullptr) {
    if (head) repo.refs.write("ORIG_HEAD", head);
    repo.update_ref("HEAD", commit->id, concat("reset: moving to ", name));
    if (mode == "hard" && !options["quiet"])
      repo.print("HEAD is now at {}\n", trim_end(repo.describe_commit(commit->id)));
  }
  forget_work_in_progress(repo);
  return 0;
}

}  // namespace fuelsh::git
