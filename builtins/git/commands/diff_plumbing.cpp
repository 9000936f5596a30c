// diff-files, diff-index and diff-tree: git diff without its settings, which print raw lines unless told otherwise.
#include "builtins/git/commands/subcommands.h"
#include "builtins/git/diff/printer.h"
#include "builtins/git/history/revisions.h"

namespace fuelsh::git {
namespace {

DiffSettings plumbing_settings(Repository& repo, const Options& options) {
  std::erase_if(repo.config.settings, [](const Setting& setting) {
    charge(price::kItem);
    return is_one_of(setting.key, "diff.renames diff.noprefix diff.context diff.algorithm diff.relative");
  });
  DiffSettings settings(repo, options);
  settings.raw |= !settings.shows_anything() && !settings.silenced;
  settings.finds_renames = options.last_of("find-renames no-renames") == "find-renames";
  if (settings.raw && !options["abbrev"]) {
    if (settings.patch) refuse(concat(options.command, " --raw with a patch"));
    settings.digits = Id::kHexSize;
  }
  return settings;
}

Status print_plumbing(Repository& repo, const DiffSettings& settings, Changes changes, View heading = {}) {
  settings.choose(repo, changes);
  if (!heading.empty() && !changes.empty()) repo.out.line(heading, settings.zero_ended ? '\0' : '\n');
  const DiffResult result = print_changes(repo, settings, changes);
  return (settings.exit_code && result.differs ? 1 : 0) | (result.has_blemishes ? 2 : 0);
}

Id tree_of_tip(Repository& repo, const Tip& tip) {
  const Id tree = peel(repo.objects, tip.id, Type::Tree);
  if (!tree) die("bad tree object {}", tip.name);
  return tree;
}

}  // namespace

Status run_diff_files(Repository& repo, Operands words) {
  const Options options("diff-files", words, {"q", kDiffOptions});
  const Revisions revisions(repo, options);
  if (!revisions.tips.empty()) options.usage("[OPTION]... [PATH]...");
  return print_plumbing(repo, plumbing_settings(repo, options),
                        compare_index_to_files(repo, Pathspec(repo, revisions.paths)));
}

Status run_diff_index(Repository& repo, Operands words) {
  const Options options("diff-index", words, {"cached r", kDiffOptions});
  const Revisions revisions(repo, options);
  if (revisions.tips.size() != 1) options.usage("[--cached] [OPTION]... TREE [PATH]...");
  if (!options["cached"]) repo.require_working_tree();
  const Id tree = tree_of_tip(repo, revisions.tips[0]);
  const Pathspec paths(repo, revisions.paths);
  return print_plumbing(
      repo, plumbing_settings(repo, options),
      options["cached"] ? compare_tree_to_index(repo, tree, paths) : compare_tree_to_files(repo, tree, paths));
}

Status run_diff_tree(Repository& repo, Operands words) {
  const Options options("diff-tree", words, {"r root no-commit-id", kDiffOptions});
  const Revisions revisions(repo, options);
  const Vector<Tip>& tips = revisions.tips;
  if (tips.empty() || tips.size() > 2) options.usage("[OPTION]... TREE [TREE] [PATH]...");
  Id before = tree_of_tip(repo, tips.front());
  Id after = tree_of_tip(repo, tips.back());
  String heading;
  if (tips.size() == 1) {
    const Commit* commit = commit_named(repo, tips[0].name);
    if (commit == nullptr) die("object {} is a tree, not a commit", tips[0].id.hex());
    if (commit->parents.size() > 1 || (commit->parents.empty() && !options["root"])) return 0;
    before = commit->parents.empty() ? Id() : repo.commits.tree_of(commit->parents[0]->id);
    if (!options["no-commit-id"]) heading = commit->id.hex();
  } else if (tips[1].excluded) {
    std::swap(before, after);
  }
  const DiffSettings settings = plumbing_settings(repo, options);
  Changes changes = compare_trees(repo, before, after, Pathspec(repo, revisions.paths));
  const bool descends = options["r"] || settings.patch || settings.stat || settings.numstat || settings.shortstat ||
                        settings.summary || settings.check || settings.silenced;
  if (!descends && std::ranges::any_of(changes, [](const Change& change) { return contains(change.path(), '/'); }))
    refuse("diff-tree of folders without -r");
  return print_plumbing(repo, settings, std::move(changes), heading);
}

}  // namespace fuelsh::git
