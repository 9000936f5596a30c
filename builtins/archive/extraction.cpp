#include "builtins/archive/extraction.h"

#include <algorithm>

namespace fuelsh {
namespace {

// Where the last ".." component ends, or 0.
size_t end_of_climb(std::string_view name) {
  charge_bytes(name.size(), price::kHeavy);
  size_t end = 0;
  for (size_t start = 0; start < name.size();) {
    const std::string_view part = name.substr(start, name.find('/', start) - start);
    if (part == "..") end = start + part.size();
    start += part.size() + 1;
  }
  return end;
}

}  // namespace

bool climbs_out(std::string_view name) { return end_of_climb(name) != 0; }

std::string_view without_unsafe_prefix(std::string_view name) {
  return name.substr(std::min(name.find_first_not_of('/', end_of_climb(name)), name.size()));
}

std::string_view without_trailing_slashes(std::string_view name) {
  while (name.size() > 1 && name.ends_with('/')) name.remove_suffix(1);
  return name;
}

Errno make_parents(Files& files, std::string_view target, std::string_view name) {
  for (size_t slash = name.find('/', 1); slash != kNowhere; slash = name.find('/', slash + 1)) {
    const String path = join_path(target, name.substr(0, slash));
    const Result<Stat> stat = files.lstat(path);
    const Errno error = !stat ? files.make_directory(path) : stat->is_directory() ? Errno::Ok : Errno::NotDirectory;
    if (failed(error)) return error;
  }
  return Errno::Ok;
}

Errno clear_place(Files& files, std::string_view path) {
  const Result<Stat> stat = files.lstat(path);
  if (!stat) return Errno::Ok;
  if (!stat->is_directory()) return files.unlink(path);
  return failed(files.remove_directory(path)) ? Errno::Exists : Errno::Ok;
}

Errno make_folder(Files& files, std::string_view path) {
  if (const Result<Stat> stat = files.lstat(path); stat && stat->is_directory()) return Errno::Ok;
  const Errno error = clear_place(files, path);
  return failed(error) ? error : files.make_directory(path);
}

Nanoseconds file_time(int64_t seconds, int32_t nanoseconds) {
  return later(std::clamp(seconds, -kNever / kSecond, kNever / kSecond) * kSecond, nanoseconds);
}

void FolderStamps::add(Files& files, std::string_view path, uint32_t mode, std::optional<Nanoseconds> modified) {
  folders_.push_back({String(path), files.lstat(path)->inode, mode, modified});
}

void FolderStamps::apply(Files& files, FunctionRef<void(std::string_view path, Errno error)> report) const {
  // Those that will bar the way to what is in them come last, and the innermost of them first.
  Vector<const Folder*> order;
  for (const Folder& folder : folders_) {
    if ((folder.mode & 0100) != 0) order.push_back(&folder);
  }
  for (auto folder = folders_.rbegin(); folder != folders_.rend(); ++folder) {
    if ((folder->mode & 0100) == 0) order.push_back(&*folder);
  }
  for (const Folder* next : order) {
    const Folder& folder = *next;
    // A later member may have put a link in its place, or on the way to it.
    if (const Result<Stat> stat = files.lstat(folder.path);
        !stat || !stat->is_directory() || stat->inode != folder.inode)
      continue;
    Errno error = files.set_mode(folder.path, folder.mode);
    if (!failed(error)) error = files.set_times(folder.path, std::nullopt, folder.modified);
    if (failed(error)) report(folder.path, error);
  }
}

}  // namespace fuelsh
