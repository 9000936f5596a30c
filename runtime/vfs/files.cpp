#include "runtime/vfs/files.h"

#include "runtime/base/text.h"

namespace fuelsh {
namespace {

bool is_own_entry(std::string_view name) { return !name.empty() && name != "." && name != ".."; }

// An overlay is the sandbox's own to move or remove.
bool is_fixed(const Inode& inode) { return inode.mount_point && inode.writes_through(); }

const Mount* written_mount(const Inode& inode) { return inode.writes_through() ? inode.mount : nullptr; }

}  // namespace

Result<Files::Place> Files::existing(std::string_view path, Follow follow) {
  Result<Place> place = locate(path, follow);
  if (place && place->inode == 0) return Errno::NotFound;
  return place;
}

Result<Files::Place> Files::vacant(std::string_view path) {
  Result<Place> place = locate(path, Follow::No);
  if (place && place->inode != 0) return Errno::Exists;
  return place;
}

Result<InodeNumber> Files::create(const Place& place, FileType type, uint32_t mode, std::string_view link_target) {
  if (tree_[place.directory].read_only()) return Errno::ReadOnly;
  if (place.directory == tree_.descriptor_directory) return Errno::NotFound;
  if (place.trailing_slash && type != FileType::Directory) return Errno::IsDirectory;
  if (const Errno error = may_add_to(place.directory); failed(error)) return error;
  mode &= ~umask & 07777;
  if (const Mount* mount = written_mount(tree_[place.directory])) {
    tree_.require_room_for_entry();
    const Errno error = mount->create(tree_.host_path(place.directory, place.name), type, mode, link_target);
    // Another process has made it since the folder was listed. The next lookup lists the folder again.
    if (error == Errno::Exists) tree_.edit(place.directory).unloaded = true;
    if (failed(error)) return error;
  }
  const InodeNumber made = tree_.create(place.directory, place.name, type, mode, owner_.now());
  claim(made, place.directory);
  return made;
}

Result<Stat> Files::stat(std::string_view path, Follow follow) {
  const Result<Place> place = existing(path, follow);
  if (!place && path == "." && is_gone(cwd.inode, cwd.serial))
    return Stat{.type = FileType::Directory, .mode = 0755, .links = 0};
  if (!place) return place.error();
  if (place->holder != 0) return tree_.generator->stat_descriptor({place->holder, place->descriptor});
  if (place->descriptor >= 0) return owner_.stat_descriptor(place->descriptor);
  return tree_[place->inode].stat;
}

Result<Vector<DirectoryEntry>> Files::list(std::string_view path) {
  const Result<Place> place = existing(path, Follow::Yes);
  if (!place) return place.error();
  if (!tree_[place->inode].stat.is_directory()) return Errno::NotDirectory;
  if (const Errno error = demand(tree_[place->inode].stat, kToRead); failed(error)) return error;
  if (const Errno error = tree_.load(place->inode); failed(error)) return error;
  const Inode& directory = tree_[place->inode];
  Vector<DirectoryEntry> entries;
  entries.reserve(directory.entries.size());
  for (const auto& [name, number] : directory.entries) {
    owe(price::kPathStep);
    entries.push_back({name, tree_[number].stat.type});
  }
  return entries;
}

Result<String> Files::read_link(std::string_view path) {
  const Result<Place> place = existing(path, Follow::No);
  if (!place) return place.error();
  if (!tree_[place->inode].stat.is_symlink()) return Errno::Invalid;
  if (const Errno error = tree_.load(place->inode); failed(error)) return error;
  return String(tree_[place->inode].data.view());
}

Errno Files::change_directory(std::string_view path) {
  const Result<Place> place = existing(path, Follow::Yes);
  if (!place) return place.error();
  if (!tree_[place->inode].stat.is_directory()) return Errno::NotDirectory;
  const Inode& entered = tree_[place->inode];
  if (const Errno error = demand(entered.stat, kToRun); failed(error)) return error;
  cwd = {place->inode, entered.serial, entered.parent, tree_[entered.parent].serial};
  return Errno::Ok;
}

Errno Files::make_directory(std::string_view path, uint32_t mode) {
  const Result<Place> place = vacant(path);
  return place ? create(*place, FileType::Directory, mode).error() : place.error();
}

Errno Files::make_directories(std::string_view path) {
  const Result<Stat> found = stat(path);
  if (found) return found->is_directory() ? Errno::Ok : Errno::Exists;
  if (found.error() != Errno::NotFound) return found.error();
  for (size_t slash = path.find('/', 1);; slash = path.find('/', slash + 1)) {
    const Errno error = make_directory(path.substr(0, slash));
    if (failed(error) && error != Errno::Exists) return error;
    if (slash == kNowhere) return Errno::Ok;
  }
}

Errno Files::make_fifo(std::string_view path, uint32_t mode) {
  const Result<Place> place = vacant(path);
  return place ? create(*place, FileType::Fifo, mode).error() : place.error();
}

Errno Files::make_symlink(std::string_view target, std::string_view path) {
  if (target.empty()) return Errno::NotFound;
  if (target.size() > kLongestPath) return Errno::NameTooLong;
  const Result<Place> place = vacant(path);
  if (!place) return place.error();
  Bytes text(target);
  const Result<InodeNumber> number = create(*place, FileType::Symlink, 0, target);
  if (!number) return number.error();
  Inode& inode = tree_.edit(*number);
  inode.data = std::move(text);
  inode.stat.size = target.size();
  inode.stat.mode = 0777;
  return Errno::Ok;
}

Errno Files::link(std::string_view existing_path, std::string_view path) {
  const Result<Place> target = vacant(path);
  const Result<Place> source = locate_at_once(existing_path, Follow::No);
  if (!source || source->inode == 0) return source ? Errno::NotFound : source.error();
  if (!target || target->trailing_slash) return target ? Errno::NotFound : target.error();
  if (tree_[source->inode].stat.is_directory() || source->descriptor >= 0) return Errno::NotPermitted;
  if (tree_[target->directory].read_only()) return Errno::ReadOnly;
  if (tree_[source->inode].read_only()) return Errno::CrossDevice;
  if (written_mount(tree_[source->inode]) != written_mount(tree_[target->directory])) return Errno::CrossDevice;
  if (tree_[source->inode].writes_through()) return Errno::NotPermitted;
  if (const Errno error = may_link(tree_[source->inode].stat); failed(error)) return error;
  if (const Errno error = may_add_to(target->directory); failed(error)) return error;
  tree_.attach(target->directory, target->name, source->inode, owner_.now());
  return Errno::Ok;
}

Errno Files::remove(const Place& place) {
  const Inode& inode = tree_[place.inode];
  if (const Mount* mount = written_mount(inode)) {
    if (const Errno error = mount->remove(tree_.host_path(place.inode), inode.stat.type); failed(error)) return error;
  }
  forget(place);
  return Errno::Ok;
}

void Files::forget(const Place& place) {
  owe(price::kFileOperation);
  tree_.detach(place.directory, place.name, owner_.now());
  tree_.collect(place.inode);
}

Errno Files::unlink(std::string_view path) {
  const Result<Place> place = existing(path, Follow::No);
  if (!place) return place.error();
  if (tree_[place->inode].stat.is_directory()) return Errno::IsDirectory;
  if (tree_[place->directory].read_only()) return Errno::ReadOnly;
  if (place->descriptor >= 0) return Errno::NotPermitted;
  if (const Errno error = may_remove(*place); failed(error)) return error;
  return remove(*place);
}

Errno Files::remove_directory(std::string_view path) {
  const Result<Place> place = existing(path, Follow::No);
  if (!place) return place.error();
  if (!tree_[place->inode].stat.is_directory()) return Errno::NotDirectory;
  if (place->name == ".") return Errno::Invalid;
  if (tree_[place->inode].read_only()) return Errno::ReadOnly;
  if (place->inode == Tree::kRoot) return Errno::Busy;
  if (const Errno error = is_own_entry(place->name) ? may_remove(*place) : Errno::Ok; failed(error)) return error;
  if (is_fixed(tree_[place->inode]) || place->inode == tree_.descriptor_directory) return Errno::Busy;
  if (const Errno error = tree_.load(place->inode); failed(error)) return error;
  if (!tree_[place->inode].entries.empty() || !is_own_entry(place->name)) return Errno::NotEmpty;
  return remove(*place);
}

Errno Files::check_replaceable(const Place& source, const Place& target) {
  if (tree_[source.inode].read_only() || tree_[target.directory].read_only()) return Errno::ReadOnly;
  if (is_fixed(tree_[source.inode]) || (target.inode != 0 && is_fixed(tree_[target.inode]))) return Errno::Busy;
  if (written_mount(tree_[source.directory]) != written_mount(tree_[target.directory])) return Errno::CrossDevice;
  const bool directory = tree_[source.inode].stat.is_directory();
  if (target.trailing_slash && !directory) return Errno::NotDirectory;
  for (InodeNumber at = target.directory; directory && at != Tree::kRoot; at = tree_[at].parent) {
    owe(price::kStep);
    if (at == source.inode) return Errno::Invalid;
  }
  if (const Errno error = may_move(source, target); failed(error) || target.inode == 0) return error;
  if (tree_[target.inode].stat.is_directory() != directory) return directory ? Errno::NotDirectory : Errno::IsDirectory;
  if (!directory) return Errno::Ok;
  if (tree_[target.inode].read_only() || target.inode == tree_.descriptor_directory) return Errno::Busy;
  if (const Errno error = tree_.load(target.inode); failed(error)) return error;
  return tree_[target.inode].entries.empty() ? Errno::Ok : Errno::NotEmpty;
}

Errno Files::rename(std::string_view from, std::string_view to) {
  const Result<Place> source = existing(from, Follow::No);
  if (!source) return source.error();
  const Result<Place> target = locate_at_once(to, Follow::No);
  if (!target) return target.error();
  if (!is_own_entry(source->name) || !is_own_entry(target->name)) return Errno::Busy;
  if (source->descriptor >= 0 || target->directory == tree_.descriptor_directory) return Errno::NotPermitted;
  if (source->inode == target->inode) return Errno::Ok;
  if (const Errno error = check_replaceable(*source, *target); failed(error)) return error;
  if (const Mount* mount = written_mount(tree_[source->directory])) {
    const Errno error = mount->rename(tree_.host_path(source->directory, source->name),
                                      tree_.host_path(target->directory, target->name));
    if (failed(error)) return error;
  }
  if (target->inode != 0) forget(*target);
  owe(price::kFileOperation);
  tree_.detach(source->directory, source->name, owner_.now());
  tree_.attach(target->directory, target->name, source->inode, owner_.now());
  return Errno::Ok;
}

Result<Stat*> Files::edit_stat(std::string_view path, Follow follow, FunctionRef<Errno(const Stat& stat)> check,
                               FunctionRef<Errno(const Inode& inode, std::string_view host_path)> on_host) {
  const Result<Place> place = existing(path, follow);
  if (!place) return place.error();
  if (tree_[place->inode].read_only()) return Errno::ReadOnly;
  if (const Errno error = place->descriptor < 0 ? check(tree_[place->inode].stat) : Errno::Ok; failed(error))
    return error;
  if (const Inode& inode = tree_[place->inode]; inode.writes_through()) {
    if (const Errno error = on_host(inode, tree_.host_path(place->inode)); failed(error)) return error;
  }
  Stat& stat = tree_.edit(place->inode).stat;
  stat.changed = owner_.now();
  return &stat;
}

Errno Files::set_times(std::string_view path, std::optional<Nanoseconds> accessed, std::optional<Nanoseconds> modified,
                       Follow follow) {
  return stamp(path, accessed, modified, follow, [&](const Stat& stat) { return may_own(stat); });
}

Errno Files::touch(std::string_view path, Follow follow) {
  const Nanoseconds now = owner_.now();
  return stamp(path, now, now, follow,
               [&](const Stat& stat) { return who.owns(stat) ? Errno::Ok : demand(stat, kToWrite); });
}

Errno Files::stamp(std::string_view path, std::optional<Nanoseconds> accessed, std::optional<Nanoseconds> modified,
                   Follow follow, FunctionRef<Errno(const Stat& stat)> check) {
  Result<Stat*> stat = edit_stat(path, follow, check, [&](const Inode& inode, std::string_view host_path) {
    return inode.mount->set_times(host_path, accessed, modified);
  });
  if (stat && accessed) (*stat)->accessed = *accessed;
  if (stat && modified) (*stat)->modified = *modified;
  return stat.error();
}

Result<Bytes> Files::read_file(std::string_view path) {
  const Result<Place> place = existing(path, Follow::Yes);
  if (!place) return place.error();
  const Stat& stat = tree_[place->inode].stat;
  if (!stat.is_regular()) return stat.is_directory() ? Errno::IsDirectory : Errno::Invalid;
  if (const Errno error = demand(stat, kToRead); failed(error)) return error;
  if (const Errno error = tree_.load(place->inode); failed(error)) return error;
  return tree_[place->inode].data;
}

Errno Files::write_file(std::string_view path, Bytes contents, uint32_t mode) {
  if (const Errno error = owner_.admit_file(contents.size()); failed(error)) return error;
  const Result<Place> place = locate(path, Follow::Yes);
  if (!place) return place.error();
  const Result<InodeNumber> number = place->inode != 0 ? place->inode : create(*place, FileType::Regular, mode);
  if (!number) return number.error();
  const Stat& stat = tree_[*number].stat;
  if (!stat.is_regular()) return stat.is_directory() ? Errno::IsDirectory : Errno::Invalid;
  if (const Errno error = place->inode != 0 ? may_open(*number, kToWrite) : Errno::Ok; failed(error)) return error;
  if (tree_[*number].writes_through()) {
    Result<std::unique_ptr<HostFile>> file = tree_.open_on_host(*number, HostAccess::Write);
    Errno error = file ? (*file)->resize(0) : file.error();
    if (failed(error)) return error;
    owe(2 * price::kHostCall + current_meter->fuel_for(contents.size(), price::kByteLoop));
    error = (*file)->write_at(0, contents);
    tree_.wrote_through(*number, *(*file)->size(), owner_.now());
    return error;
  }
  Inode& inode = tree_.edit(*number);
  inode.unloaded = false;
  inode.stat.size = contents.size();
  inode.stat.modified = inode.stat.changed = owner_.now();
  inode.data = std::move(contents);
  return Errno::Ok;
}

}  // namespace fuelsh
