#include "builtins/git/work/worktree.h"

#include "builtins/git/work/line_ends.h"
#include "runtime/base/override.h"

namespace fuelsh::git {

std::optional<Stat> Inspector::stat(View path) {
  charge(price::kItem + current_meter->fuel_for(path.size(), price::kScan));
  Tree& tree = repo_.files.tree();
  const View folder = folder_of(path);
  if (inode_ == 0 || folder != folder_ || !tree.holds(inode_, serial_)) {
    inode_ = 0;
    refusal_ = Errno::Ok;
    const Vector<View> names = split(folder, '/');
    InodeNumber at = repo_.files.stat(".")->inode;
    for (const View name : names) {
      if (at != 0) at = *tree.child(at, name);
      if (at != 0 && !tree[at].stat.is_directory()) at = 0;
      if (at != 0 && failed(refusal_ = repo_.files.demand(tree[at].stat, kToRun))) at = 0;
    }
    if (at == 0) return std::nullopt;
    folder_ = folder;
    inode_ = at;
    serial_ = tree[at].serial;
  }
  const Result<InodeNumber> found = tree.child(inode_, name_of(path));
  if (!found) die("cannot read the directory of '{}': {}", path, describe(found.error()));
  return *found != 0 ? std::optional(tree[*found].stat) : std::nullopt;
}

Version Inspector::current(Entry& entry) {
  if (entry.assume_unchanged || entry.skip_worktree) return entry.version;
  const std::optional<Stat> file = stat(entry.path);
  if (failed(refusal_)) {
    repo_.tell("{}: {}\n", entry.path, describe(refusal_));
    return entry.version;
  }
  if (!file) return {};
  if (file->is_directory()) {
    const Id head = submodule_head(repo_, entry.path);
    return head ? Version{kSubmoduleMode, head} : entry.version.mode == kSubmoduleMode ? entry.version : Version();
  }
  const Version different{mode_of(repo_, *file, entry.version.mode), {}};
  if (different.mode != entry.version.mode || entry.intent_to_add) return different;
  const Freshness freshness = Index::freshness(entry, *file);
  if (freshness == Freshness::Same) return entry.version;
  if (freshness == Freshness::Different || id_of(Type::Blob, read_as_blob(repo_, entry.path)) != entry.version.id)
    return different;
  repo_.index().stamp(entry, *file);
  return entry.version;
}

bool Inspector::is_clean(Entry& entry) {
  if (entry.version.mode == kSubmoduleMode) return true;
  const Override heeded(entry.assume_unchanged, false);
  return current(entry) == entry.version || !stat(entry.path);
}

uint32_t mode_of(Repository& repo, const Stat& stat, uint32_t old_mode) {
  if (stat.is_symlink()) return kLinkMode;
  if (!stat.is_regular()) return stat.is_directory() ? kSubmoduleMode : 0;
  if (!repo.trusts_modes) return is_file_mode(old_mode) ? old_mode : kFileMode;
  return canonical_mode((kFileMode & kKindBits) | stat.mode);
}

Id submodule_head(Repository& repo, View path) {
  const String folder = repository_at(repo.files, join_path(path, ".git"));
  if (folder.empty()) return {};
  Refs refs(repo.process);
  refs.open(folder, folder);
  return refs.id("HEAD");
}

Bytes read_working_file(Repository& repo, View path) {
  // A stream, since reading a whole mounted file would keep it in memory.
  Result<Reader> file = repo.process.open_reader(path == "-" ? "./-" : path);
  Bytes contents = file ? file->all() : Bytes();
  if (const Errno error = file ? file->error() : file.error(); failed(error))
    die("cannot read '{}': {}", path, describe(error));
  return contents;
}

Bytes read_as_blob(Repository& repo, View path, bool warn) {
  if (const Result<String> target = repo.files.read_link(path)) return Bytes(*target);
  return as_stored(repo, path, read_working_file(repo, path), warn);
}

void stage_file(Repository& repo, Index& index, View path, const Stat& stat) {
  const Index::Entries old = index.at(path);
  Version version{mode_of(repo, stat, old.empty() ? 0 : old.back()->version.mode), {}};
  if (!version) fail(kFatalStatus, "{}: can only add regular files, symbolic links or git-directories", path);
  version.id =
      stat.is_directory() ? submodule_head(repo, path) : repo.objects.write(Type::Blob, read_as_blob(repo, path, true));
  if (!version.id) fail(kFatalStatus, "'{}/' does not have a commit checked out\nfatal: adding files failed", path);
  index.stamp(index.put(path, version), stat);
}

void write_contents(Repository& repo, View path, uint32_t mode, Bytes blob) {
  if (!is_safe_path(path)) fail(kFatalStatus, "invalid path '{}'", path);
  Files& files = repo.files;
  if (is_file_mode(mode)) blob = as_checked_out(repo, path, std::move(blob));
  for (size_t slash = path.find('/'); slash != kNowhere; slash = path.find('/', slash + 1)) {
    const View folder = path.substr(0, slash);
    if (files.lstat(folder)->is_directory()) continue;
    files.unlink(folder);
    make_folders(files, folder);
  }
  const Result<Stat> old = files.lstat(path);
  if (mode == kSubmoduleMode && old->is_directory()) return;
  if (const Errno error = !old                  ? Errno::Ok
                          : old->is_directory() ? remove_tree(files, path)
                                                : files.unlink(path);
      failed(error))
    fail(255, "unable to unlink old '{}': {}", path, describe(error));
  const Errno error = mode == kSubmoduleMode ? files.make_directory(path)
                      : mode == kLinkMode    ? files.make_symlink(blob, path)
                                             : files.write_file(path, blob, mode == kProgramMode ? 0777 : 0666);
  if (failed(error)) fail(255, "unable to create file {}: {}", path, describe(error));
  if (name_of(path) == ".gitattributes") repo.attributes.reread();
}

void check_out(Repository& repo, Entry& entry) {
  if (entry.skip_worktree) return;
  const bool has_blob = entry.version.mode != kSubmoduleMode;
  write_contents(repo, entry.path, entry.version.mode,
                 has_blob ? repo.objects.read(entry.version.id, Type::Blob) : Bytes());
  repo.index().stamp(entry, *repo.files.lstat(entry.path));
}

void remove_tracked(Repository& repo, View path) {
  if (!is_safe_path(path)) fail(kFatalStatus, "invalid path '{}'", path);
  if (const std::optional<Stat> stat = Inspector(repo).stat(path); stat && stat->is_directory()) {
    repo.files.remove_directory(path);
  } else if (const Errno error = stat ? repo.files.unlink(path) : Errno::Ok; failed(error)) {
    fail(255, "unable to unlink '{}': {}", path, describe(error));
  }
  for (View folder = folder_of(path); !folder.empty() && !is_under(repo.prefix, folder); folder = folder_of(folder)) {
    if (!Inspector(repo).stat(folder) || failed(repo.files.remove_directory(folder))) break;
  }
}

}  // namespace fuelsh::git
