// Resolving paths, and working on their text.
#include <algorithm>

#include "runtime/base/text.h"
#include "runtime/vfs/files.h"

namespace fuelsh {
namespace {

constexpr int kMostLinks = 40;

std::string_view without_trailing_slashes(std::string_view path) {
  while (path.size() > 1 && path.back() == '/') path.remove_suffix(1);
  return path;
}

// Takes the next component off `rest`, with the slashes around it.
[[gnu::always_inline]] inline std::string_view take_component(std::string_view& rest) {
  const char* at = rest.data();
  const char* const end = at + rest.size();
  while (at != end && *at == '/') ++at;
  const char* const start = at;
  while (at != end && *at != '/') ++at;  // too short for memchr to pay
  const std::string_view name(start, at);
  while (at != end && *at == '/') ++at;
  rest = {at, end};
  return name;
}

bool is_only_on_linux(const Tree& tree, const Files::Place& place) {
  if (place.directory == Tree::kRoot) return place.name == "proc" || place.name == "sys" || place.name == "var";
  if (place.name == "os-release") return tree[place.directory].name == "etc";
  return place.name == "shm" && tree.descriptor_directory != 0 &&
         place.directory == tree[tree.descriptor_directory].parent;
}

}  // namespace

Result<Files::Place> Files::locate(std::string_view path, Follow follow) {
  charge(price::kItem);
  return locate_at_once(path, follow);
}

// A descriptor can keep a removed directory alive, after its parent is gone.
bool Files::is_gone(InodeNumber directory, uint64_t serial) const {
  return !tree_.holds(directory, serial) || tree_[directory].stat.links == 0;
}

Result<Files::Place> Files::locate_at_once(std::string_view path, Follow follow) {
  int links_left = kMostLinks;
  if (path.starts_with('/') || !is_gone(cwd.inode, cwd.serial)) return walk(cwd.inode, path, follow, links_left);
  owe_bytes(path.size(), price::kByteLoop);
  std::string_view first = take_component(path);
  while (first == ".") first = take_component(path);
  if (first != ".." || is_gone(cwd.parent, cwd.parent_serial)) return Errno::NotFound;
  return walk(cwd.parent, path.empty() ? "." : path, follow, links_left);
}

Result<Files::Place> Files::walk(InodeNumber start, std::string_view path, Follow follow, int& links_left) {
  if (path.empty()) return Errno::NotFound;
  if (path.size() > kLongestPath) return Errno::NameTooLong;
  owe_bytes(path.size(), price::kByteLoop);
  Place place;
  place.inode = place.directory = path[0] == '/' ? Tree::kRoot : start;
  const bool trailing_slash = path.back() == '/';
  for (std::string_view name = take_component(path); !name.empty(); name = take_component(path)) {
    if (place.inode == 0) return Errno::NotFound;
    const Stat& folder = tree_[place.inode].stat;
    if (!folder.is_directory()) return Errno::NotDirectory;
    if (const Errno error = (folder.mode & 0111) == 0111 ? Errno::Ok : demand(folder, kToRun); failed(error))
      return error;
    place.directory = place.inode;
    place.name = name;
    if (const Errno error = step(place); failed(error)) return error;
    if (place.inode == 0 || !tree_[place.inode].stat.is_symlink()) continue;
    if (path.empty() && !trailing_slash && follow == Follow::No) break;
    if (const Errno error = follow_link(place, links_left); failed(error)) return error;
  }
  place.trailing_slash = trailing_slash;
  if (trailing_slash && place.inode != 0 && !tree_[place.inode].stat.is_directory()) return Errno::NotDirectory;
  return place;
}

// Finds place.name in place.directory.
[[gnu::always_inline]] inline Errno Files::step(Place& place) {
  if (place.name == "." || place.name == "..") {
    owe(price::kStep);
    place.inode = place.name == "." ? place.directory : tree_[place.directory].parent;
    return Errno::Ok;
  }
  if (place.name.size() > kLongestName) return Errno::NameTooLong;
  if (place.directory == tree_.descriptor_directory && all_digits(place.name) && place.name.size() < 9) {
    place.descriptor = static_cast<int>(parse_integer(place.name).value_or(0));
    place.inode = tree_.descriptor_device;
    return owner_.stat_descriptor(place.descriptor) ? Errno::Ok : Errno::NotFound;
  }
  const Result<InodeNumber> child = tree_.child(place.directory, place.name);
  if (!child) return child.error();
  place.inode = *child;
  if (place.inode == 0 && is_only_on_linux(tree_, place) && !tree_.enforces_modes && !acts_for_host)
    owner_.note_lack("/proc, /sys, /var, /dev/shm and /etc/os-release (L-FS-011; use --linux)");
  return Errno::Ok;
}

[[gnu::noinline]] Errno Files::follow_link(Place& place, int& links_left) {
  // /bin, /dev/stdin and their like are links too, and are always followed.
  const bool in_system_directory =
      place.directory == Tree::kRoot ||
      (tree_.descriptor_directory != 0 && place.directory == tree_[tree_.descriptor_directory].parent);
  const bool own_link = in_system_directory && tree_[place.inode].stat.owner == 0;
  if (!tree_.follow_symlinks && !own_link) {  // L-FS-001
    owner_.note_lack("following a symbolic link (L-FS-001; use --follow-symlinks or --linux)");
    return Errno::LinkNotFollowed;
  }
  if (const Errno error = may_follow(place); failed(error)) return error;
  if (--links_left < 0) return Errno::LinkLoop;
  if (tree_[place.inode].stat.device == Device::Descriptor && tree_.generator != nullptr) {
    const HeldDescriptor held = tree_.generator->descriptor_behind(tree_[place.inode]);
    place.holder = held.pid;
    place.descriptor = held.fd;
    place.inode = tree_.descriptor_device;
    return Errno::Ok;
  }
  const Bytes target = tree_[place.inode].data;
  Result<Place> reached = walk(place.directory, target, Follow::Yes, links_left);
  if (!reached) return reached.error();
  place = std::move(*reached);
  if (place.link.empty()) place.link = target;
  return Errno::Ok;
}

Result<String> Files::real_path(std::string_view path) {
  const Result<Place> place = existing(path, Follow::Yes);
  if (!place) return place.error();
  Vector<std::string_view> names;
  InodeNumber at = place->inode;
  if (!tree_[at].stat.is_directory()) {
    names.push_back(place->name);
    at = place->directory;
  }
  for (; at != Tree::kRoot; at = tree_[at].parent) names.push_back(tree_[at].name);
  owe(price::kItem * static_cast<int64_t>(names.size()));
  String result;
  for (auto name = names.rbegin(); name != names.rend(); ++name) result.append("/").append(*name);
  owe_bytes(result.size(), price::kCopy);
  return result.empty() ? String("/") : result;
}

String join_path(std::string_view directory, std::string_view name) {
  owe_bytes(directory.size() + name.size(), price::kCopy);
  String path;
  path.reserve(directory.size() + name.size() + 1);
  path += directory;
  if (!path.empty() && path.back() != '/') path += '/';
  path += name;
  return path;
}

String normalize_path(std::string_view path) {
  owe_bytes(path.size(), price::kHeavy);
  String result;
  for (std::string_view name = take_component(path); !name.empty(); name = take_component(path)) {
    if (name == "..") result.resize(result.empty() ? 0 : result.rfind('/'));
    else if (name != ".") result.append("/").append(name);
  }
  return result.empty() ? String("/") : result;
}

std::string_view base_name(std::string_view path) {
  owe_bytes(path.size(), price::kScan);
  path = without_trailing_slashes(path);
  return path == "/" ? path : path.substr(path.rfind('/') + 1);
}

std::string_view directory_name(std::string_view path) {
  owe_bytes(path.size(), price::kScan);
  const size_t slash = without_trailing_slashes(path).rfind('/');
  return slash == kNowhere ? "." : without_trailing_slashes(path.substr(0, slash + 1));
}

}  // namespace fuelsh
