// The inodes of one sandbox. Copying a Tree is constant time; an inode is copied when it is first changed.
// Nothing here gives way to another task, so each operation is atomic.
#pragma once

#include <array>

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
  InodeNumber parent = 0;            // for a file, a folder that names it; 0 if that is not known
  uint32_t opens = 0;
  uint64_t serial = 0;  // tells it from earlier inodes of the same number
  const Mount* mount = nullptr;
  String host_path;       // where it was when it was listed; see Tree::host_path
  uint32_t revision = 0;  // counts the writes that went through, so that readers can tell a stale block
  bool unloaded = false;  // the contents or entries are only on the host
  bool mount_point = false;

  bool writes_through() const { return mount != nullptr && mount->mode == MountMode::ReadWrite; }
  bool read_only() const { return mount != nullptr ? mount->mode == MountMode::ReadOnly : unloaded; }
  bool is_generated() const { return unloaded && mount == nullptr; }
};

class Tree;

struct HeldDescriptor {
  int pid;
  int fd;
};

// Makes the contents of /proc, whose inodes are always `unloaded` and belong to no mount.
class FileGenerator {
 public:
  // Brings a file's or a link's data up to date; or of a directory the entry `name`, or all if that is empty.
  virtual Errno generate(const Tree& tree, InodeNumber number, std::string_view name) = 0;
  // Such a link as /proc/1234/fd/1, whose device is Descriptor, leads to the stream and not to the path that it shows.
  virtual HeldDescriptor descriptor_behind(const Inode& link) const = 0;
  virtual Result<Stat> stat_descriptor(HeldDescriptor held) const = 0;

 protected:
  ~FileGenerator() = default;
};

class Tree {
 public:
  static constexpr InodeNumber kRoot = 1;

  // Only the root directory.
  Tree();
  Tree(const Tree&) = default;

  const Inode& operator[](InodeNumber number) const {
    const Inode* inode = slots_[number].inode.get();
    return inode != nullptr ? *inode : deferred(number);
  }
  bool holds(InodeNumber number, uint64_t serial) const {
    return !slots_[number].is_free() && (*this)[number].serial == serial;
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

  // Gives a frozen tree that was made by the same steps as this one, and makes it if need be.
  using Source = const Tree& (*)();
  // In place of creating so many files in an empty directory: it and they are read from `source` when first needed.
  void defer_files(InodeNumber directory, uint32_t count, Source source);

  // An open file outlives its last name. Closing never allocates.
  void open(InodeNumber number);
  void close(InodeNumber number);

  // Brings a mounted directory's entries or a mounted file's contents into memory.
  Errno load(InodeNumber number, std::string_view sought = {});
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

  // Null if the number is free.
  const Inode* find(InodeNumber number) const {
    return number < end_ && !slots_[number].is_free() ? &(*this)[number] : nullptr;
  }
  // Each number for which the two trees do not share one inode, in time that follows how many there are.
  void each_difference(const Tree& other, FunctionRef<void(InodeNumber)> visit) const;
  // A copy that shares only what is frozen, so that another thread may have it. Nothing in it is open.
  Tree separate_copy();

  MountWitness* witness = nullptr;
  bool follow_symlinks = false;
  bool enforces_modes = false;
  uint32_t given_owner = kUserId;  // the sandbox's user, who owns what is mounted
  uint32_t given_group = kUserId;
  FileGenerator* generator = nullptr;    // only during a run
  InodeNumber descriptor_directory = 0;  // /dev/fd
  InodeNumber descriptor_device = 0;     // what each of its entries resolves to

 private:
  friend struct TreeRecord;
  struct Slot {
    Ref<Inode> inode;
    InodeNumber next_free = 0;
    bool is_deferred = false;

    bool is_free() const { return !inode && !is_deferred; }
  };

  const Inode& deferred(InodeNumber number) const;
  InodeNumber allocate_inode(FileType type, uint32_t mode, Nanoseconds time);
  Errno load_directory(InodeNumber number);
  Errno load_file(InodeNumber number);

  SlotTable<Slot> slots_;
  Source source_ = nullptr;
  InodeNumber end_ = kRoot;
  InodeNumber first_free_ = 0;
  // Open files that are frozen, and would have to be copied to count their opens. 0 is a free place.
  std::array<InodeNumber, 8> open_and_frozen_{};
  uint64_t serials_ = 0;
  int64_t entries_allowed_ = Meter::kUnlimited;
};

}  // namespace fuelsh
