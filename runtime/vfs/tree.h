// The inodes of one sandbox. Copying a Tree is constant time; an inode is copied when it is first changed.
// Nothing here gives way to another task, so each operation is atomic.
#pragma once

#include "runtime/base/bytes.h"
#include "runtime/base/map.h"
#include "runtime/base/slot_table.h"
#include "runtime/vfs/mount.h"

namespace fuelsh {

struct Inode : Counted {
  Stat stat;
  Bytes data;                        // a file's contents, or a link's target
  Map<String, InodeNumber> entries;  // a directory's
  String name;                       // its name in its parent: kept for a directory, and for what writes through
  InodeNumber parent = 0;
  uint32_t opens = 0;
  uint64_t serial = 0;  // tells it from earlier inodes of the same number
  const Mount* mount = nullptr;
  String host_path;       // where it was when it was listed; see Tree::host_path
  uint32_t revision = 0;  // counts the writes that went through, so that readers can tell a stale block
  bool unloaded = false;  // the contents or entries are only on the host
  bool mount_point = false;

  bool writes_through() const { return mount != nullptr && mount->mode == MountMode::ReadWrite; }
  bool read_only() const { return mount != nullptr && mount->mode == MountMode::ReadOnly; }
};

class Tree {
 public:
  static constexpr InodeNumber kRoot = 1;

  // Only the root directory.
  Tree();
  Tree(const Tree&) = default;

  const Inode& operator[](InodeNumber number) const { return *slots_[number].inode; }
  bool holds(InodeNumber number, uint64_t serial) const {
    return slots_[number].inode && slots_[number].inode->serial == serial;
  }
  Inode& edit(InodeNumber number);

  // 0 if there is no such entry.
  Result<InodeNumber> child(InodeNumber directory, std::string_view name);
  // A new inode, linked into `directory`.
  InodeNumber create(InodeNumber directory, std::string_view name, FileType type, uint32_t mode, Nanoseconds time);
  void attach(InodeNumber directory, std::string_view name, InodeNumber number, Nanoseconds time);
  // Takes the entry away, and leaves the inode for `attach` or `collect`.
  void detach(InodeNumber directory, std::string_view name, Nanoseconds time);
  // Frees the inode if it has no name and is not open.
  void collect(InodeNumber number);

  // An open file outlives its last name. Closing never allocates.
  void open(InodeNumber number) { ++edit(number).opens; }
  void close(InodeNumber number);

  // Brings a mounted directory's entries or a mounted file's contents into memory.
  Errno load(InodeNumber number);
  void mount(InodeNumber directory, const Mount& mount);
  // Where a mounted inode is now, within its folder; or its entry `name`, if one is given. Pays for a request.
  String host_path(InodeNumber number, std::string_view name = {}) const;
  Result<std::unique_ptr<HostFile>> open_on_host(InodeNumber number, HostAccess access);
  // Notes that a file's contents changed on the host.
  void wrote_through(InodeNumber number, uint64_t size, Nanoseconds time);

  // From now on, this many more entries may exist.
  void allow_entries(int64_t count) { entries_allowed_ = count; }
  int64_t entries_allowed() const { return entries_allowed_; }
  uint64_t count_inodes() const;
  // Traps if there may be no more.
  void require_room_for_entry() const;
  void freeze(Freezer& freezer) const;

  bool follow_symlinks = false;
  InodeNumber descriptor_directory = 0;  // /dev/fd
  InodeNumber descriptor_device = 0;     // what each of its entries resolves to

 private:
  friend struct TreeRecord;
  struct Slot {
    Ref<Inode> inode;
    InodeNumber next_free = 0;
  };

  InodeNumber allocate_inode(FileType type, uint32_t mode, Nanoseconds time);
  Errno load_directory(InodeNumber number);
  Errno load_file(InodeNumber number);

  SlotTable<Slot> slots_;
  InodeNumber end_ = kRoot;
  InodeNumber first_free_ = 0;
  uint64_t serials_ = 0;
  int64_t entries_allowed_ = Meter::kUnlimited;
};

}  // namespace fuelsh
