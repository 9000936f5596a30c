#include "builtins/git/commands/subcommands.h"
#include "builtins/git/diff/printer.h"
#include "builtins/git/history/ancestry.h"
#include "builtins/git/history/revisions.h"
#include "builtins/git/store/trees.h"
#include "builtins/git/work/worktree.h"
#include "runtime/base/recursion.h"

namespace fuelsh::git {
namespace {

// `diff --no-index`, of two files or folders anywhere. An empty name stands for nothing.
void compare_plain_paths(Repository& repo, View before, View after, Changes& changes) {
  Side sides[2] = {{String(before), {}, true}, {String(after), {}, true}};
  Map<String, std::array<bool, 2>> names;
  bool any_file = false;
  for (const size_t at : {size_t{0}, size_t{1}}) {
    Side& side = sides[at];
    if (side.path.empty() || side.path == "/dev/null") continue;
    if (side.path == "-") refuse("diff --no-index of standard input");
    const Result<Stat> stat = repo.files.lstat(side.path);
    if (!stat) fail(1, "Could not access '{}'", side.path);
    if (!stat->is_directory())
      side.version.mode = stat->is_regular() || stat->is_symlink() ? mode_of(repo, *stat, 0) : 0;
    if (!stat->is_directory() && !side.version) refuse("diff --no-index of a pipe or a device");
    any_file |= !stat->is_directory();
    for (const DirectoryEntry& entry :
         stat->is_directory() ? list_folder(repo.files, side.path) : Vector<DirectoryEntry>())
      names[entry.name][at] = true;
  }
  if (any_file) {
    for (const int at : {0, 1}) {
      if (!sides[at].version) sides[at].path = "/dev/null";
      else contents_of(repo, sides[at]);
    }
    if (sides[0].version != sides[1].version) changes.push_back({sides[0], sides[1]});
  }
  for (const auto& entry : names) {
    descend([&] {
      compare_plain_paths(repo, entry.second[0] ? join_path(before, entry.first) : "",
                          entry.second[1] ? join_path(after, entry.first) : "", changes);
    });
  }
}

bool lies_outside(Repository& repo, View path) {
  const String whole =
      normalize_path(path.starts_with('/') ? String(path) : join_path(repo.top, repo.from_prefix(path)));
  return repo.top != "/" && whole != repo.top && !is_under(whole, repo.top);
}

Changes plain_changes(Repository& repo, const Options& options) {
  if (options.operands.size() != 2) {
    if (!options["no-index"])
      repo.tell("warning: Not a git repository. Use --no-index to compare two paths outside a working tree\n");
    options.usage("--no-index [OPTION]... PATH PATH");
  }
  repo.files.change_directory(repo.from_prefix("."));
  String paths[] = {String(options.operands[0]), String(options.operands[1])};
  for (const int at : {0, 1}) {
    if (is_folder(repo.files, paths[at]) && repo.files.stat(paths[1 - at])->is_regular())
      paths[at] = join_path(paths[at], base_name(paths[1 - at]));
  }
  Changes changes;
  compare_plain_paths(repo, paths[0], paths[1], changes);
  return changes;
}

Side blob_side(Repository& repo, const Tip& tip) {
  const size_t colon = tip.name.find(':');
  if (colon == kNowhere) return {tip.name, {kFileMode, tip.id}};
  const View path = View(tip.name).substr(colon + 1);
  const Id tree = colon > 0 ? tree_named(repo, View(tip.name).substr(0, colon)) : Id();
  const Version found = tree ? find_in_tree(repo.objects, tree, path) : Version();
  return {String(path), {found ? found.mode : kFileMode, tip.id}};
}

Changes blob_changes(Repository& repo, const Options& options, const Revisions& revisions) {
  if (revisions.tips.size() + revisions.paths.size() != 2) options.usage("[OPTION]... BLOB BLOB");
  Change change{blob_side(repo, revisions.tips[0])};
  if (revisions.paths.empty()) {
    change.after = blob_side(repo, revisions.tips[1]);
  } else {
    const String path = path_from_top(repo, revisions.paths[0]);
    change.after = {path, {mode_of(repo, *repo.files.lstat(path), 0), {}}, true};
  }
  return change.before.version != change.after.version ? Changes{change} : Changes();
}

// Conflicts come first, each against both of its sides, and leave the list.
void print_conflicts(Repository& repo, const DiffSettings& settings, Changes& changes) {
  Changes rest;
  for (size_t at = 0; at < changes.size(); ++at) {
    Change& change = changes[at];
    const Entry* ours = change.unmerged ? repo.index().find(change.path(), 2) : nullptr;
    const Entry* theirs = ours != nullptr ? repo.index().find(change.path(), 3) : nullptr;
    if (theirs == nullptr) {
      rest.push_back(std::move(change));
      continue;
    }
    Side parents[] = {{change.after.path, ours->version}, {change.after.path, theirs->version}};
    repo.out.write(combined_patch(repo, settings, parents, change.after, true));
    if (at + 1 < changes.size() && changes[at + 1].path() == change.path()) ++at;
  }
  changes = std::move(rest);
}

Changes tracked_changes(Repository& repo, const Options& options, const DiffSettings& settings) {
  Revisions revisions(repo, options);
  Vector<Tip>& tips = revisions.tips;
  if (!tips.empty() && !peel(repo.objects, tips[0].id, Type::Tree)) return blob_changes(repo, options, revisions);
  const Pathspec pathspec(repo, revisions.paths);
  if (tips.size() >= 2 && tips[tips.size() - 2].left) {
    if (tips.size() == 2) die("{}...{}: no merge base", tips[0].name, tips[1].name);
    tips = {tips.front(), tips.back()};
  } else if (tips.size() == 2 && tips[1].excluded) {
    std::swap(tips[0], tips[1]);
  }
  if (options["merge-base"] && !tips.empty()) {
    const auto commit = [&](const Id& id) { return repo.commits.get(peel(repo.objects, id, Type::Commit)); };
    const Vector<Commit*> bases =
        merge_bases(repo, commit(tips[0].id), commit(tips.size() > 1 ? tips[1].id : repo.head()));
    if (bases.size() != 1) die("{} found", bases.empty() ? "no merge base" : "multiple merge bases");
    tips[0].id = bases[0]->id;
  }
  if (tips.size() > 2) refuse("diff of more than two commits");
  const auto tree = [&](size_t at) { return peel(repo.objects, tips[at].id, Type::Tree); };
  if (tips.size() == 2 && (options["cached"] || !tree(1)))
    options.usage("[OPTION]... [--cached] [COMMIT [COMMIT]] [--] [PATH]...");
  if (tips.size() == 2) return compare_trees(repo, tree(0), tree(1), pathspec);
  if (options["cached"]) return compare_tree_to_index(repo, tips.empty() ? repo.head_tree() : tree(0), pathspec);
  repo.require_working_tree();
  if (!tips.empty()) return compare_tree_to_files(repo, tree(0), pathspec);
  const View side = options.last_of("base ours theirs");
  Changes changes = compare_index_to_files(repo, pathspec, side == "base" ? 1 : side == "theirs" ? 3 : 2);
  if (settings.patch && side.empty()) print_conflicts(repo, settings, changes);
  return changes;
}

}  // namespace

Status run_diff(Repository& repo, Operands words) {
  const Options options("diff", words, {"staged|cached no-index merge-base 1|base 2|ours 3|theirs r", kDiffOptions});
  DiffSettings settings(repo, options);
  settings.patch |= !settings.shows_anything() && !settings.silenced;
  const Vector<View>& operands = options.operands;
  const bool plain = options["no-index"] || !repo.found() ||
                     (operands.size() == 2 && !repo.top.empty() &&
                      (lies_outside(repo, operands[0]) || lies_outside(repo, operands[1])));
  if (!repo.found() && options["cached"]) fail(kUsageStatus, "unknown option `cached'");
  settings.exit_code |= plain;
  Changes changes = plain ? plain_changes(repo, options) : tracked_changes(repo, options, settings);
  settings.choose(repo, changes);
  const DiffResult result = print_changes(repo, settings, changes);
  if (!plain) repo.save_stamps();
  return (settings.exit_code && result.differs ? 1 : 0) | (result.has_blemishes ? 2 : 0);
}

}  // namespace fuelsh::git
