// Who may do what to a file, by Linux's rules. Links are protected as Debian sets its kernel to protect them.
#include "runtime/vfs/files.h"

namespace fuelsh {
namespace {

// Without the group's x bit, the set-group bit gives no rights.
uint32_t set_id_bits(const Stat& stat) {
  return stat.mode & ((stat.mode & 010) != 0 ? kSetUser | kSetGroup : kSetUser);
}

}  // namespace

Errno Files::refuse(Errno error) {
  if (acts_for_host) return Errno::Ok;
  if (tree_.enforces_modes) return error;
  owner_.note_lack("enforcing a file's mode and owner (L-FS-002; use --linux)");
  return Errno::Ok;
}

Errno Files::may_open(InodeNumber number, uint32_t needed) {
  const Inode& inode = tree_[number];
  if ((needed & kToWrite) == 0) return demand(inode.stat, needed);
  if (inode.stat.is_directory()) return Errno::IsDirectory;
  if (inode.read_only() && inode.stat.is_regular()) return Errno::ReadOnly;
  if (const Errno error = demand(inode.stat, needed); failed(error)) return error;
  if (const uint32_t bits = set_id_bits(inode.stat); bits != 0 && tree_.enforces_modes && !who.is_root())
    tree_.edit(number).stat.mode &= ~bits;
  return Errno::Ok;
}

Errno Files::may_add_to(InodeNumber directory) { return demand(tree_[directory].stat, kToWrite | kToRun); }

Errno Files::may_remove(const Place& place) {
  if (const Errno error = may_add_to(place.directory); failed(error)) return error;
  const Stat& folder = tree_[place.directory].stat;
  return (folder.mode & kSticky) == 0 || who.owns(folder) ? Errno::Ok : may_own(tree_[place.inode].stat);
}

Errno Files::may_move(const Place& source, const Place& target) {
  Errno error = may_remove(source);
  if (!failed(error)) error = target.inode != 0 ? may_remove(target) : may_add_to(target.directory);
  const Stat& moved = tree_[source.inode].stat;
  // A directory's ".." is rewritten.
  return failed(error) || !moved.is_directory() || source.directory == target.directory ? error
                                                                                        : demand(moved, kToWrite);
}

Errno Files::may_link(const Stat& stat) {
  return stat.is_regular() && set_id_bits(stat) == 0 && who.may(stat, kToRead | kToWrite) ? Errno::Ok : may_own(stat);
}

// In a folder such as /tmp, not even root follows another user's link.
Errno Files::may_follow(const Place& link) {
  constexpr uint32_t kShared = kSticky | kToWrite;
  const Stat& folder = tree_[link.directory].stat;
  const uint32_t maker = tree_[link.inode].stat.owner;
  const bool trusted = (folder.mode & kShared) != kShared || maker == who.user || maker == folder.owner;
  return trusted ? Errno::Ok : refuse(Errno::AccessDenied);
}

Errno Files::may_give(const Stat& stat, std::optional<uint32_t> owner, std::optional<uint32_t> group) {
  if (who.is_root() || (!owner && !group)) return Errno::Ok;
  const bool allowed = stat.owner == who.user && owner.value_or(stat.owner) == stat.owner &&
                       (!group || *group == stat.group || who.is_in(*group));
  return allowed ? Errno::Ok : refuse(Errno::NotPermitted);
}

void Files::claim(InodeNumber made, InodeNumber directory) {
  Stat& stat = tree_.edit(made).stat;
  const Stat& folder = tree_[directory].stat;
  const bool inherits = (folder.mode & kSetGroup) != 0;
  stat.owner = who.user;
  stat.group = inherits ? folder.group : who.group;
  if (inherits && stat.is_directory()) stat.mode |= kSetGroup;
}

Errno Files::set_mode(std::string_view path, uint32_t mode) {
  Result<Stat*> stat = edit_stat(
      path, Follow::Yes, [&](const Stat& old) { return may_own(old); },
      [&](const Inode& inode, std::string_view host_path) { return inode.mount->set_mode(host_path, mode); });
  if (!stat) return stat.error();
  if (tree_.enforces_modes && !acts_for_host && !who.is_root() && !who.is_in((*stat)->group)) mode &= ~kSetGroup;
  (*stat)->mode = mode & 07777;
  return Errno::Ok;
}

Errno Files::set_owner(std::string_view path, std::optional<uint32_t> owner, std::optional<uint32_t> group,
                       Follow follow) {
  Result<Stat*> found = edit_stat(
      path, follow, [&](const Stat& old) { return may_give(old, owner, group); },
      [&](const Inode& inode, std::string_view /*host_path*/) {
        const Stat& old = inode.stat;
        return owner.value_or(old.owner) == old.owner && group.value_or(old.group) == old.group ? Errno::Ok
                                                                                                : Errno::NotPermitted;
      });
  if (!found) return found.error();
  Stat& stat = **found;
  if (tree_.enforces_modes && !stat.is_directory() && who.owns(stat)) stat.mode &= ~set_id_bits(stat);
  stat.owner = owner.value_or(stat.owner);
  stat.group = group.value_or(stat.group);
  return Errno::Ok;
}

}  // namespace fuelsh
