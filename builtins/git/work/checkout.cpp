#include "builtins/git/work/checkout.h"

#include "builtins/git/work/untracked.h"
#include "builtins/git/work/worktree.h"

namespace fuelsh::git {
namespace {

// Removals come first, to make room, and attributes next, since they say how the other files are written.
void apply_changes(Repository& repo, const Changes& changes) {
  Index& index = repo.index();
  for (size_t at = changes.size(); at-- > 0;) {
    if (changes[at].after.version) continue;
    remove_tracked(repo, changes[at].path());
    index.remove(changes[at].path());
  }
  for (const bool attributes : {true, false}) {
    for (const Change& change : changes) {
      if (change.after.version && (name_of(change.path()) == ".gitattributes") == attributes)
        check_out(repo, index.put(change.path(), change.after.version));
    }
  }
}

// The changes that make the index equal to the tree.
Changes changes_back_to(Repository& repo, const Id& tree, const Pathspec& pathspec) {
  Changes changes = compare_tree_to_index(repo, tree, pathspec);
  for (Change& change : changes) std::swap(change.before, change.after);
  return changes;
}

// Such entries differ from no tree, so they are not among those changes.
void drop_intents(Repository& repo, const Pathspec& pathspec, bool with_files) {
  Vector<View> paths;
  for (const Entry* entry : repo.index().entries()) {
    charge(price::kStep);
    if (entry->intent_to_add && pathspec.matches(entry->path)) paths.push_back(entry->path);
  }
  for (const View path : paths) {
    if (with_files) remove_tracked(repo, path);
    repo.index().remove(path);
  }
}

// Gathers the reasons why some changes cannot be made.
class Obstacles {
 public:
  enum Kind : uint8_t { kStaged, kEdited, kFolder, kOverwritten, kRemoved, kKinds };

  Obstacles(Repository& repo, Purpose purpose) : repo_(repo), purpose_(purpose), inspector_(repo), ignore_(repo) {}

  void add(Kind kind, View path) {
    if (paths_[kind].empty() || paths_[kind].back() != path) paths_[kind].emplace_back(path);
  }
  void require_clean(Entry& entry) {
    if (!inspector_.is_clean(entry)) add(kEdited, entry.path);
  }

  // For a path that the index lacks. Ignored files are expendable, and tracked ones are checked in their turn.
  void require_room(View path, Kind kind) {
    for (View folder = folder_of(path); kind == kOverwritten && !folder.empty(); folder = folder_of(folder)) {
      const std::optional<Stat> stat = inspector_.stat(folder);
      if (stat && !stat->is_directory() && repo_.index().at(folder).empty()) require_ignored(folder, kind);
    }
    const std::optional<Stat> stat = inspector_.stat(path);
    if (!stat) return;
    if (!stat->is_directory()) return require_ignored(path, kind);
    if (kind == kOverwritten && !find_untracked(repo_, Pathspec::of_path(path), ignore_, {}).others.empty())
      add(kFolder, path);
  }

  // True if there were any.
  bool report() {
    bool any = false;
    for (int kind = 0; kind < kKinds; ++kind) {
      if (paths_[kind].empty()) continue;
      any = true;
      if (purpose_ == Purpose::Trial) return true;
      if (purpose_ == Purpose::Reset) {
        constexpr View kWordings[][2] = {{"Entry '", "' would be overwritten by merge. Cannot merge."},
                                         {"Entry '", "' not uptodate. Cannot merge."},
                                         {"Updating '", "' would lose untracked files in it"},
                                         {"Untracked working tree file '", "' would be overwritten by merge."},
                                         {"Untracked working tree file '", "' would be removed by merge."}};
        repo_.tell("error: {}{}{}\n", kWordings[kind][0], paths_[kind][0], kWordings[kind][1]);
        return true;
      }
      report_list(static_cast<Kind>(kind));
    }
    if (any) repo_.tell("Aborting\n");
    return any;
  }

 private:
  void require_ignored(View path, Kind kind) {
    if (!Ignore::ignores(ignore_.rule_from_top(path, false))) add(kind, path);
  }

  void report_list(Kind kind) {
    String list;
    for (const String& path : paths_[kind]) list += concat("\t", path, "\n");
    const View command = purpose_ == Purpose::Merge ? "merge" : "checkout";
    const View action = purpose_ == Purpose::Merge ? "merge" : "switch branches";
    if (kind == kFolder)
      repo_.tell("error: Updating the following directories would lose untracked files in them:\n{}\n", list);
    else if (kind < kFolder)
      repo_.tell(
          "error: Your local changes to the following files would be overwritten by {}:\n{}"
          "Please commit your changes or stash them before you {}.\n",
          command, list, action);
    else
      repo_.tell(
          "error: The following untracked working tree files would be {} by {}:\n{}"
          "Please move or remove them before you {}.\n",
          kind == kRemoved ? "removed" : "overwritten", command, list, action);
  }

  Repository& repo_;
  Purpose purpose_;
  Inspector inspector_;
  Ignore ignore_;
  Vector<String> paths_[kKinds];
};

}  // namespace

bool switch_trees(Repository& repo, const Id& from, const Id& to, Purpose purpose) {
  Index& index = repo.index();
  const bool first = index.entries().empty() && !repo.has_file("index");
  Obstacles obstacles(repo, purpose);
  Changes wanted;
  StringMap<bool> leaving;
  for (Change& change : compare_trees(repo, first ? Id() : from, to)) {
    const Index::Entries staged = index.at(change.path());
    Entry* entry = staged.empty() ? nullptr : staged[0];
    if (entry != nullptr && entry->stage == 0 && entry->version == change.after.version) continue;
    if (entry == nullptr ? change.before.version && change.after.version
                         : entry->stage != 0 || entry->version != change.before.version) {
      obstacles.add(Obstacles::kStaged, change.path());
    } else if (entry == nullptr && !change.after.version) {
      obstacles.require_room(change.path(), Obstacles::kRemoved);
      continue;
    } else if (entry != nullptr) {
      obstacles.require_clean(*entry);
    } else if (change.after.version.mode != kSubmoduleMode) {
      obstacles.require_room(change.path(), Obstacles::kOverwritten);
    }
    if (!change.after.version) leaving[change.path()] = true;
    wanted.push_back(std::move(change));
  }
  // A file that was only staged may stand where a folder is coming, or the reverse.
  for (const Change& change : wanted) {
    if (change.before.version) continue;
    for (const Entry* entry : index.under(change.path())) {
      if (leaving.find(entry->path) == nullptr) obstacles.add(Obstacles::kStaged, entry->path);
    }
    for (View folder = folder_of(change.path()); !folder.empty(); folder = folder_of(folder)) {
      if (!index.at(folder).empty() && leaving.find(folder) == nullptr) obstacles.add(Obstacles::kStaged, folder);
    }
  }
  if (obstacles.report()) return false;
  apply_changes(repo, wanted);
  index.changed = true;
  if (!index.has_conflicts()) index.write_tree(repo.objects);
  return true;
}

void force_tree(Repository& repo, const Id& tree) {
  drop_intents(repo, {}, true);
  apply_changes(repo, changes_back_to(repo, tree, {}));
  Index& index = repo.index();
  for (const Change& change : compare_index_to_files(repo)) check_out(repo, *index.find(change.path()));
  index.changed = true;
  index.write_tree(repo.objects);
}

bool back_out_to(Repository& repo, const Id& tree) {
  Obstacles obstacles(repo, Purpose::Reset);
  const Changes changes = changes_back_to(repo, tree, {});
  for (const Change& change : changes) {
    if (Entry* entry = repo.index().find(change.path())) obstacles.require_clean(*entry);
    else if (!change.unmerged) obstacles.require_room(change.path(), Obstacles::kOverwritten);
  }
  if (obstacles.report()) return false;
  apply_changes(repo, changes);
  return true;
}

void reset_index(Repository& repo, const Id& tree, const Pathspec& pathspec) {
  Index& index = repo.index();
  drop_intents(repo, pathspec, false);
  const Changes changes = changes_back_to(repo, tree, pathspec);
  for (size_t at = changes.size(); at-- > 0;) {
    if (!changes[at].after.version) index.remove(changes[at].path());
  }
  for (const Change& change : changes) {
    if (change.after.version) index.put(change.path(), change.after.version);
  }
  if (pathspec.empty()) index.write_tree(repo.objects);
}

void unstage_all_but_new(Repository& repo, const Id& tree) {
  for (const Change& change : compare_tree_to_index(repo, tree)) {
    if (!change.unmerged && change.before.version) repo.index().put(change.path(), change.before.version);
  }
}

Vector<View> unmerged_paths(Repository& repo) {
  Vector<View> paths;
  for (const Entry* entry : repo.index().entries()) {
    charge(price::kStep);
    if (entry->stage != 0 && (paths.empty() || paths.back() != entry->path)) paths.push_back(entry->path);
  }
  return paths;
}

}  // namespace fuelsh::git
