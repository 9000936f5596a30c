// The part of the tree that mirrors host folders.
#include "runtime/vfs/tree.h"

namespace fuelsh {

void Tree::mount(InodeNumber directory, const Mount& mount) {
  Inode& inode = edit(directory);
  inode.entries.clear();
  inode.mount = &mount;
  if (enforces_modes) {
    inode.stat.owner = given_owner;
    inode.stat.group = given_group;
  }
  inode.host_path.assign(1, '.');
  inode.unloaded = inode.mount_point = true;
}

[[gnu::noinline]] Errno Tree::load(InodeNumber number, std::string_view sought) {
  const Inode& inode = (*this)[number];
  if (!inode.unloaded) return Errno::Ok;
  if (inode.is_generated())
    return generator != nullptr && current_meter->in_run() ? generator->generate(*this, number, sought) : Errno::Ok;
  const Errno error = inode.stat.is_directory() ? load_directory(number) : load_file(number);
  // A glob or `test -f` has no way to report it, and would only find nothing.
  if (error == Errno::TooManyOpen && current_meter->in_run()) host_is_short();
  if (!failed(error)) edit(number).unloaded = false;
  return error;
}

Errno Tree::load_directory(InodeNumber number) {
  Inode& folder = edit(number);
  const String path = host_path(number);
  const String prefix = path == "." ? String() : path + '/';
  const auto add = [&](std::string_view name, const Stat& stat, std::string_view target) {
    owe(price::kHostCall);
    if (folder.entries.contains(name)) return;  // from an earlier listing
    const InodeNumber added = allocate_inode(stat.type, stat.mode, stat.modified);
    Inode& inode = edit(added);
    inode.mount = folder.mount;
    inode.stat.owner = given_owner;
    inode.stat.group = given_group;
    if (stat.is_symlink()) inode.data = Bytes(target);
    inode.unloaded = stat.is_regular() || stat.is_directory();
    if (!inode.writes_through()) inode.host_path = String(prefix).append(name);
    if (!stat.is_directory()) inode.stat.size = stat.size;
    ++entries_allowed_;  // the host made it, not the script
    attach(number, name, added, folder.stat.modified);
    inode.stat.changed = stat.modified;  // by which git knows that the sandbox has not touched it
  };
  return witness != nullptr ? witness->list(*folder.mount, path, add) : folder.mount->list(path, add);
}

Errno Tree::load_file(InodeNumber number) {
  Inode& inode = edit(number);
  Result<std::unique_ptr<HostFile>> file = open_on_host(number, HostAccess::Read);
  if (!file) return file.error();
  if (const std::optional<std::string_view> whole = (*file)->lend()) {
    inode.data = Bytes::borrow(*whole);
    inode.stat.size = whole->size();
    return Errno::Ok;
  }
  Bytes data;
  char* into = data.extend(inode.stat.size);
  owe_bytes(inode.stat.size, price::kScan);
  size_t filled = 0;
  while (filled < data.size()) {
    const Result<size_t> count = (*file)->read_at(filled, into + filled, data.size() - filled);
    if (!count) return count.error();
    if (*count == 0) break;
    filled += *count;
  }
  inode.data = data.slice(0, filled);
  inode.stat.size = filled;
  return Errno::Ok;
}

String Tree::host_path(InodeNumber number, std::string_view name) const {
  owe(2 * price::kHostCall);
  if (!(*this)[number].writes_through()) return (*this)[number].host_path;
  // Renaming a directory moves all that it holds, so the path is worked out each time.
  Vector<std::string_view> names;
  if (!name.empty()) names.push_back(name);
  for (; !(*this)[number].mount_point; number = (*this)[number].parent) names.push_back((*this)[number].name);
  String path;
  for (auto next = names.rbegin(); next != names.rend(); ++next) path.append(path.empty() ? "" : "/").append(*next);
  owe(price::kFileOperation * static_cast<int64_t>(names.size()));
  owe_bytes(path.size(), price::kScan);
  return path.empty() ? "." : path;
}

Result<std::unique_ptr<HostFile>> Tree::open_on_host(InodeNumber number, HostAccess access) {
  const bool writes_through = (*this)[number].writes_through();
  if (writes_through && (*this)[number].stat.links == 0) return Errno::NotFound;
  const Mount& mount = *(*this)[number].mount;
  const String path = host_path(number);
  Result<std::unique_ptr<HostFile>> file =
      witness != nullptr ? witness->open(mount, path, access) : mount.open(path, access);
  if (!file || !writes_through) return file;
  const Result<uint64_t> size = (*file)->size();
  if (!size) return size.error();
  edit(number).stat.size = *size;
  return file;
}

void Tree::wrote_through(InodeNumber number, uint64_t size, Nanoseconds time) {
  Inode& inode = edit(number);
  inode.data = {};
  inode.unloaded = true;
  ++inode.revision;
  inode.stat.size = size;
  inode.stat.modified = inode.stat.changed = time;
}

}  // namespace fuelsh
