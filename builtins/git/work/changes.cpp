#include "builtins/git/work/changes.h"

#include "builtins/git/store/trees.h"
#include "builtins/git/work/host_survey.h"
#include "builtins/git/work/worktree.h"
#include "runtime/base/recursion.h"
#include "runtime/base/sort.h"

namespace fuelsh::git {
namespace {

Change& add_change(Changes& changes, View path, const Version& before, const Version& after) {
  charge(8 * price::kAllocation + current_meter->fuel_for(2 * path.size(), price::kCopy));
  return changes.emplace_back(Change{{String(path), before}, {String(path), after}});
}

class Comparison {
 public:
  Comparison(Repository& repo, const Pathspec& pathspec) : repo_(repo), pathspec_(pathspec) {}

  void trees(View folder, const Id& before, const Id& after) {
    TreeReader a(repo_.objects, before);
    TreeReader b(repo_.objects, after);
    for (a.next(), b.next(); a.version || b.version;) {
      const int order = a.compare(b);
      if (order != 0 || a.version != b.version)
        entries(join_path(folder, order <= 0 ? a.name : b.name), order <= 0 ? a.version : Version(),
                order >= 0 ? b.version : Version());
      if (order <= 0) a.next();
      if (order >= 0) b.next();
    }
  }

  // `staged` is the index's entries under the folder.
  void tree_and_index(View folder, const Id& tree, Index::Entries staged) {
    if (tree && repo_.index().known_tree(folder) == tree) return;
    const size_t offset = folder.empty() ? 0 : folder.size() + 1;
    for (TreeReader entry(repo_.objects, tree); entry.next();) {
      const String key = concat(entry.name, entry.version.is_folder() ? "/" : "");
      while (!staged.empty() && staged[0]->path.substr(offset) < key) take_staged(staged, {});
      if (entry.version.is_folder()) {
        const String path = join_path(folder, entry.name);
        const Index::Entries inner = take_folder(staged, offset, entry.name);
        if (pathspec_.reaches_into(path)) descend([&] { tree_and_index(path, entry.version.id, inner); });
      } else if (!staged.empty() && staged[0]->path.substr(offset) == key) {
        take_staged(staged, entry.version);
      } else {
        entries(join_path(folder, entry.name), entry.version, {});
      }
    }
    while (!staged.empty()) take_staged(staged, {});
  }

  Changes changes;

 private:
  bool wanted(View path, const Version& a, const Version& b) const {
    return pathspec_.matches(path, a.mode == kSubmoduleMode || b.mode == kSubmoduleMode);
  }

  void entries(View path, const Version& before, const Version& after) {
    if (before.is_folder() || after.is_folder()) {
      if (pathspec_.reaches_into(path)) descend([&] { trees(path, before.id, after.id); });
    } else if (wanted(path, before, after)) {
      add_change(changes, path, before, after);
    }
  }

  void take_staged(Index::Entries& staged, const Version& before) {
    charge(price::kItem);
    const Entry& entry = *staged[0];
    while (!staged.empty() && staged[0]->path == entry.path) staged = staged.subspan(1);
    const Version after = entry.intent_to_add || entry.stage != 0 ? Version() : entry.version;
    if ((before != after || entry.stage != 0) && wanted(entry.path, before, after))
      add_change(changes, entry.path, before, after).unmerged = entry.stage != 0;
  }

  Repository& repo_;
  const Pathspec& pathspec_;
};

}  // namespace

char Change::letter() const {
  if (unmerged) return 'U';
  if (!before.version || !after.version) return after.version ? 'A' : 'D';
  return renamed() ? 'R' : same_kind(before.version.mode, after.version.mode) ? 'M' : 'T';
}

Changes compare_trees(Repository& repo, const Id& before, const Id& after, const Pathspec& pathspec) {
  Comparison comparison(repo, pathspec);
  if (before != after) comparison.trees("", before, after);
  return std::move(comparison.changes);
}

Changes compare_tree_to_index(Repository& repo, const Id& tree, const Pathspec& pathspec) {
  Comparison comparison(repo, pathspec);
  comparison.tree_and_index("", tree, repo.index().entries());
  return std::move(comparison.changes);
}

Changes compare_index_to_files(Repository& repo, const Pathspec& pathspec, int stage) {
  Changes changes;
  Inspector inspector(repo);
  const EntryFlags unchanged = find_unchanged_on_host(repo, pathspec);
  for (size_t position = 0; Entry * entry : repo.index().entries()) {
    charge(price::kStep);
    const bool is_unchanged = unchanged[position++];
    if (!pathspec.matches(entry->path, entry->version.mode == kSubmoduleMode) || is_unchanged) continue;
    const Version now = inspector.current(*entry);
    if (entry->stage != 0 && (changes.empty() || changes.back().path() != entry->path)) {
      Change& change = add_change(changes, entry->path, {}, {now.mode, {}});
      change.unmerged = change.after.on_disk = true;
    }
    if (now != entry->version && (entry->stage == 0 || entry->stage == stage))
      add_change(changes, entry->path, entry->intent_to_add && now ? Version() : entry->version, now).after.on_disk =
          true;
  }
  return changes;
}

Changes compare_tree_to_files(Repository& repo, const Id& tree, const Pathspec& pathspec) {
  Changes all = compare_tree_to_index(repo, tree, pathspec);
  for (Change& change : compare_index_to_files(repo, pathspec)) {
    if (repo.index().find(change.path(), 2) == nullptr || change.unmerged) all.push_back(std::move(change));
  }
  sort_by_path(all);
  Changes changes;
  for (size_t at = 0; at < all.size(); ++at) {
    Change change = std::move(all[at]);
    if (at + 1 < all.size() && all[at + 1].path() == change.path()) change.after = std::move(all[++at].after);
    change.unmerged = false;
    if (change.before.version != change.after.version) changes.push_back(std::move(change));
  }
  return changes;
}

Bytes contents_of(Repository& repo, Side& side) {
  if (!side.version) return {};
  if (side.version.mode == kSubmoduleMode) return Bytes(concat("Subproject commit ", side.version.id.hex(), "\n"));
  if (!side.on_disk) return repo.objects.read(side.version.id, Type::Blob);
  Bytes contents = read_as_blob(repo, side.path);
  if (!side.version.id) side.version.id = id_of(Type::Blob, contents);
  return contents;
}

void stage_changes(Repository& repo, const Changes& changes) {
  for (const Change& change : changes) {
    if (change.after.version) stage_file(repo, repo.index(), change.path(), *repo.files.lstat(change.path()));
    else repo.index().remove(change.path());
  }
}

void sort_by_path(Changes& changes) {
  merge_sort(changes, [](const Change& a, const Change& b) {
    charge(4 * price::kItem + current_meter->fuel_for(a.path().size(), price::kCopy));
    return a.path() < b.path();
  });
}

}  // namespace fuelsh::git
