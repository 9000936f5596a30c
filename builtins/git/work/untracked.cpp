#include "builtins/git/work/untracked.h"

#include "builtins/git/work/host_survey.h"
#include "runtime/base/recursion.h"

namespace fuelsh::git {
namespace {

class UntrackedFinder {
 public:
  UntrackedFinder(Repository& repo, const Pathspec& pathspec, Ignore& ignore, const UntrackedSearch& search)
      : repo_(repo), pathspec_(pathspec), ignore_(ignore), search_(search), tidy_(find_tidy_on_host(repo, pathspec)) {}

  // `tracked` is the index's entries under the folder. Gives whether a repository lies in it.
  bool scan(View folder, Index::Entries tracked, bool ignored) {
    const size_t offset = folder.empty() ? 0 : folder.size() + 1;
    const Result<Vector<DirectoryEntry>> listing = repo_.files.list(folder.empty() ? "." : folder);
    if (!listing) repo_.tell("warning: could not open directory '{}/': {}\n", folder, describe(listing.error()));
    bool has_repository = false;
    for (const DirectoryEntry& file : *listing) {
      charge(price::kItem);
      while (!tracked.empty() && tracked[0]->path.substr(offset) < file.name) skip(tracked, offset);
      const bool in_index = !tracked.empty() && tracked[0]->path.substr(offset) == file.name;
      if (file.type != FileType::Directory) {
        if (!in_index && file.name != ".git" && (file.type == FileType::Regular || file.type == FileType::Symlink))
          consider_file(join_path(folder, file.name), ignored);
      } else if (file.name != ".git" && !(in_index && tracked[0]->version.mode == kSubmoduleMode)) {
        has_repository |= descend([&] { return consider_folder(join_path(folder, file.name), ignored); });
      }
    }
    return has_repository;
  }

  Untracked found;

 private:
  static void skip(Index::Entries& tracked, size_t offset) {
    const View rest = tracked[0]->path.substr(offset);
    const size_t slash = rest.find('/');
    charge(price::kStep);
    if (slash == kNowhere || slash == 0) tracked = tracked.subspan(1);
    else take_folder(tracked, offset, rest.substr(0, slash));
  }

  bool is_tidy(Index::Entries tracked) const {
    const auto first = tidy_.begin() + (tracked.data() - repo_.index().entries().data());
    const auto doubt = std::find(first, first + std::ssize(tracked), false);
    charge((doubt - first) / 2);
    return doubt - first == std::ssize(tracked);
  }

  void consider_file(String path, bool ignored) {
    if (!pathspec_.reaches_into(folder_of(path)) && contains(path, '/')) return;
    ignored = ignored || Ignore::ignores(ignore_.rule_for(path, false));
    if (ignored && !search_.lists_ignored && !search_.spares_ignored) return;
    if (pathspec_.matches(path)) (ignored ? found.ignored : found.others).push_back(std::move(path));
  }

  bool consider_folder(const String& path, bool ignored) {
    if (!pathspec_.reaches_into(path)) return false;
    ignored = ignored || Ignore::ignores(ignore_.rule_for(path, true));
    if (ignored && !search_.lists_ignored && !search_.spares_ignored) return false;
    if (const Index::Entries tracked = repo_.index().under(path); !tracked.empty())
      return !is_tidy(tracked) && scan(path, tracked, ignored);
    Vector<String>& list = ignored ? found.ignored : found.others;
    const bool repository = exists(repo_.files, path + "/.git") && !repository_at(repo_.files, path + "/.git").empty();
    if (repository || (ignored && search_.whole_ignored)) {
      const bool listed =
          repository ? !search_.spares_repositories && pathspec_.matches(path, true) : repo_.index().at(path).empty();
      if (listed) list.push_back(path + '/');
      return repository;
    }
    const size_t others = found.others.size();
    const size_t ignoreds = found.ignored.size();
    const bool has_repository = scan(path, {}, ignored);
    if (!search_.whole_folders || !pathspec_.matches(path, true)) return has_repository;
    if ((search_.spares_repositories && has_repository) || (search_.stops_at_prefix && is_under(repo_.prefix, path)))
      return has_repository;
    const bool has_others = found.others.size() > others;
    const bool has_ignored = found.ignored.size() > ignoreds;
    if (search_.spares_ignored && has_others && has_ignored) return has_repository;
    if (has_others || (!has_ignored && search_.empty_folders)) {
      found.others.resize(others);
      // In place of a tracked file, it shows only as that file's deletion.
      if (repo_.index().at(path).empty()) list.push_back(path + '/');
    } else if (has_ignored && (ignored || !search_.whole_ignored)) {
      found.ignored.resize(ignoreds);
      if (repo_.index().at(path).empty()) found.ignored.push_back(path + '/');
    }
    return has_repository;
  }

  Repository& repo_;
  const Pathspec& pathspec_;
  Ignore& ignore_;
  const UntrackedSearch& search_;
  const EntryFlags tidy_;
};

}  // namespace

Untracked find_untracked(Repository& repo, const Pathspec& pathspec, Ignore& ignore, const UntrackedSearch& search) {
  UntrackedFinder finder(repo, pathspec, ignore, search);
  finder.scan("", repo.index().entries(), false);
  sort_paths(finder.found.others);
  sort_paths(finder.found.ignored);
  return std::move(finder.found);
}

}  // namespace fuelsh::git
