#include "builtins/support/walk.h"

namespace fuelsh {

bool TreeWalk::next() {
  charge(price::kPathStep);
  if (!std::exchange(started_, true)) return arrive(files_.lstat(path_));
  if (levels_.empty()) return false;
  Tree& tree = files_.tree();
  Level& level = levels_.back();
  const bool descends = visit_ == Visit::Enter && !skipped_;
  if (level.stat.inode == 0) return leave();  // a working directory that was removed
  // find . -name d -exec rm -r {} \; fails for want of -prune.
  if (!tree.holds(level.stat.inode, level.serial)) return descends ? arrive(Errno::NotFound) : leave();
  if (descends) {
    // So does -exec mv, for want of -depth.
    if (const Level* parent = depth_ > 0 ? &levels_[depth_ - 1] : nullptr;
        parent != nullptr && tree.holds(parent->stat.inode, parent->serial)) {
      if (const Result<InodeNumber> entry = tree.child(parent->stat.inode, name()); entry && *entry == 0)
        return arrive(Errno::NotFound);
    }
    if (depth_ == 0 && files_.lstat(path_).error() == Errno::NotFound) return arrive(Errno::NotFound);
    if (const Errno error = list_entries(); failed(error)) return arrive(error);
  }
  while (level.next_name < names_.size()) {
    const std::string_view name = names_.c_str() + level.next_name;
    level.next_name += name.size() + 1;
    const Result<InodeNumber> child = tree.child(level.stat.inode, name);
    if (child && *child == 0) continue;  // removed meanwhile
    path_.resize(level.path_size);
    if (path_.back() != '/') path_ += '/';
    name_start_ = path_.size();
    path_ += name;
    depth_ = levels_.size();
    if (depth_ == 1) relative_start_ = name_start_;
    if (!child) return arrive(child.error());
    const Errno barred = files_.demand(tree[level.stat.inode].stat, kToRun);
    if (!failed(barred)) return arrive(tree[*child].stat);
    arrive(barred);
    stat_ = {.type = tree[*child].stat.type, .links = 0};
    return true;
  }
  return leave();
}

bool TreeWalk::arrive(Result<Stat> found) {
  const bool follows = follow_ == FollowLinks::Always || (follow_ == FollowLinks::Operands && depth_ == 0);
  if (found && found->is_symlink() && follows) {
    const Result<Stat> target = files_.stat(path_);
    if (target.error() != Errno::NotFound) found = target;
  }
  if (found && found->is_directory() && follow_ == FollowLinks::Always) {
    owe(static_cast<int64_t>(levels_.size()));
    for (const Level& level : levels_) {
      if (found && level.stat.inode == found->inode) found = Errno::LinkLoop;
    }
  }
  stat_ = *found;
  error_ = found.error();
  visit_ = !found ? Visit::Error : stat_.is_directory() ? Visit::Enter : Visit::File;
  skipped_ = false;
  if (visit_ == Visit::Enter) {
    const uint64_t serial = stat_.inode != 0 ? files_.tree()[stat_.inode].serial : 0;
    levels_.push_back({stat_, serial, path_.size(), name_start_, names_.size(), names_.size()});
  }
  return true;
}

Errno TreeWalk::list_entries() {
  Tree& tree = files_.tree();
  if (const Errno error = files_.demand(tree[stat_.inode].stat, kToRead); failed(error)) return error;
  if (const Errno error = tree.load(stat_.inode); failed(error)) return error;
  for (const auto& entry : tree[stat_.inode].entries) {
    owe(price::kItem + current_meter->fuel_for(entry.first.size(), price::kScan));
    names_.append(entry.first).push_back('\0');
  }
  return Errno::Ok;
}

bool TreeWalk::leave() {
  const Level& level = levels_.back();
  stat_ = level.stat;
  path_.resize(level.path_size);
  names_.resize(level.first_name);
  name_start_ = level.name_start;
  levels_.pop_back();
  depth_ = levels_.size();
  visit_ = Visit::Leave;
  error_ = Errno::Ok;
  return true;
}

}  // namespace fuelsh
