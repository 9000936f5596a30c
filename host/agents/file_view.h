// A sandbox's files, for a host that only looks. What a mount has not loaded is read from it each time, and not put in
// the tree, so looking changes nothing: not the memory held, nor the fuel of a later run. Links are never followed.
#pragma once

#include "host/api/sandbox_core.h"

namespace fuelsh {

// All of it charges the current meter, and throws Error if a mount cannot be read.
class FileView {
 public:
  struct Entry;

  FileView(const Tree& tree, InodeNumber number) : tree_(&tree), inode_(&tree[number]), stat_(inode_->stat) {}
  // Nothing if no folder has that absolute path.
  static std::optional<FileView> folder_at(const Tree& tree, std::string_view path);

  const Stat& stat() const { return stat_; }
  // Null unless the tree holds the inode, with its entries or contents. Between runs /proc is an empty folder.
  const Inode* loaded() const {
    return inode_ != nullptr && (!inode_->unloaded || inode_->is_generated()) ? inode_ : nullptr;
  }
  // Whether both stand for the same path of one mount, with nothing of their own in place of it.
  bool same_on_host(const FileView& other) const;
  // In name order.
  Vector<Entry> entries() const;
  // Of a file, or a link's target.
  Bytes contents() const;
  // The same for a file, a piece at a time.
  Ref<Stream> open() const;

 private:
  FileView(const Mount& mount, String path, const Stat& stat, std::string_view target)
      : stat_(stat), mount_(&mount), host_path_(std::move(path)), target_(target) {}
  const Mount& mount() const { return inode_ != nullptr ? *inode_->mount : *mount_; }
  String host_path() const { return inode_ != nullptr ? tree_->host_path(stat_.inode) : host_path_; }

  const Tree* tree_ = nullptr;
  const Inode* inode_ = nullptr;
  Stat stat_;
  // For what is only on the host.
  const Mount* mount_ = nullptr;
  String host_path_;
  Bytes target_;
};

struct FileView::Entry {
  String name;
  FileView file;
};

// The tree of a sandbox, which must be idle.
const Tree& idle_tree(const Sandbox& sandbox);
// `root` from the sandbox's working directory, ending in a slash.
String absolute_folder(const Sandbox& sandbox, std::string_view root);

}  // namespace fuelsh
