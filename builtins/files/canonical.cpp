#include "builtins/files/canonical.h"

#include "runtime/base/text.h"

namespace fuelsh::files {

Result<String> canonical_path(Files& files, std::string_view path, MustExist needed, Follow links) {
  if (path.empty()) return Errno::NotFound;
  if (path.size() > Files::kLongestPath) return Errno::NameTooLong;
  Result<String> done = path[0] == '/' ? String("/") : files.current_directory();
  int links_left = 40;
  String pending(path);
  for (size_t start = 0; done && (start = pending.find_first_not_of('/', start)) != kNowhere;) {
    charge(price::kPathStep);
    const std::string_view name = std::string_view(pending).substr(start, pending.find('/', start) - start);
    start += name.size();
    if (name == "..") done->resize(directory_name(*done).size());
    if (name == "." || name == "..") continue;
    String next = join_path(*done, name);
    const Result<Stat> stat = files.lstat(next);
    if (stat && stat->is_symlink() && links == Follow::Yes) {
      if (--links_left >= 0) {
        pending = *files.read_link(next) + pending.substr(std::exchange(start, 0));
        owe_bytes(pending.size(), price::kCopy);
        if (pending[0] == '/') *done = "/";
        continue;
      }
      if (needed != MustExist::Nothing) return Errno::LinkLoop;
    }
    const bool last = pending.find_first_not_of('/', start) == kNowhere;
    const bool may_be_missing = needed == MustExist::Parents && (last || links == Follow::No);
    if (needed != MustExist::Nothing && stat.error() != Errno::LinkNotFollowed) {
      if (!stat && !(may_be_missing && stat.error() == Errno::NotFound)) return stat.error();
      if (stat && !stat->is_directory() && !stat->is_symlink() && start < pending.size()) return Errno::NotDirectory;
    }
    *done = std::move(next);
  }
  return done;
}

Result<Stat> stat_through_links(Files& files, std::string_view path) {
  const Result<Stat> stat = files.lstat(path);
  if (!stat || !stat->is_symlink()) return stat;
  const Result<String> end = canonical_path(files, path, MustExist::All);
  return end ? files.lstat(*end) : end.error();
}

bool is_same_entry(Files& files, std::string_view first, std::string_view second) {
  return base_name(first) == base_name(second) &&
         files.stat(directory_name(first))->inode == files.stat(directory_name(second))->inode;
}

bool is_within(std::string_view path, std::string_view directory) {
  return directory == "/" || path == directory || (path.starts_with(directory) && path[directory.size()] == '/');
}

String relative_path(std::string_view path, std::string_view directory) {
  String result;
  for (; !is_within(path, directory); directory = directory_name(directory)) result += "../";
  path.remove_prefix(directory.size());
  result += path.substr(path.starts_with('/') ? 1 : 0);
  if (result.ends_with('/')) result.pop_back();
  return result.empty() ? "." : result;
}

}  // namespace fuelsh::files
