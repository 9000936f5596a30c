// The file system by path, as one process sees it. Operations behave as the system calls of the same names do.
#pragma once

#include <optional>

#include "runtime/vfs/credentials.h"
#include "runtime/vfs/tree.h"

namespace fuelsh {

// What Files needs from its process.
class FilesOwner {
 public:
  virtual Nanoseconds now() const = 0;
  virtual Result<Stat> stat_descriptor(int fd) const = 0;
  // Linux would have answered otherwise, so the result's `unsupported` says what was lacking.
  virtual void note_lack(std::string_view what) = 0;
  // Whether `ulimit -f` allows a whole file of this size.
  virtual Errno admit_file(uint64_t /*size*/) { return Errno::Ok; }

 protected:
  ~FilesOwner() = default;
};

enum class Follow : bool { No, Yes };  // a link in the last component

struct DirectoryEntry {
  String name;
  FileType type;
};

// It may be removed while a process is in it. Then it seems empty, and ".." leads where it did when it was entered.
struct WorkingDirectory {
  InodeNumber inode;
  uint64_t serial;
  InodeNumber parent = 0;
  uint64_t parent_serial = 0;
};

class Files {
 public:
  static constexpr size_t kLongestName = 255;
  static constexpr size_t kLongestPath = 4095;

  // Where a path leads. `inode` is 0 when only the last component is missing.
  struct Place {
    InodeNumber directory = 0;
    InodeNumber inode = 0;
    std::string_view name;
    Bytes link;           // keeps `name` alive when it came from a link
    int descriptor = -1;  // N, for /dev/fd/N
    int holder = 0;       // PID, for /proc/PID/fd/N
    bool trailing_slash = false;
  };

  // Starts in the root.
  Files(Tree& tree, FilesOwner& owner) : cwd{Tree::kRoot, tree[Tree::kRoot].serial}, tree_(tree), owner_(owner) {}
  Files(const Files& parent, FilesOwner& owner)
      : umask(parent.umask), cwd(parent.cwd), who(parent.who), tree_(parent.tree_), owner_(owner) {}

  Result<Stat> stat(std::string_view path, Follow follow = Follow::Yes);
  Result<Stat> lstat(std::string_view path) { return stat(path, Follow::No); }
  // In name order, without "." and "..".
  Result<Vector<DirectoryEntry>> list(std::string_view path);
  Result<String> read_link(std::string_view path);
  // The absolute path of something that exists, with no ".", ".." or links.
  Result<String> real_path(std::string_view path);
  Result<String> current_directory() { return real_path("."); }
  Errno change_directory(std::string_view path);

  // These apply the umask.
  Errno make_directory(std::string_view path, uint32_t mode = 0777);
  Errno make_directories(std::string_view path);
  Errno make_fifo(std::string_view path, uint32_t mode = 0666);
  Errno make_symlink(std::string_view target, std::string_view path);
  Errno link(std::string_view existing, std::string_view path);
  Errno unlink(std::string_view path);
  Errno remove_directory(std::string_view path);
  Errno rename(std::string_view from, std::string_view to);

  Errno set_mode(std::string_view path, uint32_t mode);
  Errno set_owner(std::string_view path, std::optional<uint32_t> owner, std::optional<uint32_t> group,
                  Follow follow = Follow::Yes);
  Errno set_times(std::string_view path, std::optional<Nanoseconds> accessed, std::optional<Nanoseconds> modified,
                  Follow follow = Follow::Yes);
  // Sets both times to the present, as anyone may who can write to the file.
  Errno touch(std::string_view path, Follow follow);

  // Whole regular files. The bytes are shared, not copied.
  Result<Bytes> read_file(std::string_view path);
  Errno write_file(std::string_view path, Bytes contents, uint32_t mode = 0666);

  // For opening files.
  Result<Place> locate(std::string_view path, Follow follow);
  // Ok if the mode gives `who` these permissions. Where modes are not enforced it is Ok anyway, and noted (L-FS-002).
  Errno demand(const Stat& stat, uint32_t needed) {
    return who.may(stat, needed) ? Errno::Ok : refuse(Errno::AccessDenied);
  }
  Errno may_open(InodeNumber number, uint32_t needed);
  bool can_run(const Stat& stat) { return stat.is_program() && !failed(demand(stat, kToRun)); }
  Result<InodeNumber> create(const Place& place, FileType type, uint32_t mode, std::string_view link_target = {});
  Tree& tree() { return tree_; }

  uint32_t umask = 022;
  WorkingDirectory cwd;
  Credentials who;
  bool acts_for_host = false;  // which no mode stops, though what it makes belongs to `who`

 private:
  // Lets no other task run, so a place found just before stays true.
  Result<Place> locate_at_once(std::string_view path, Follow follow);
  bool is_gone(InodeNumber directory, uint64_t serial) const;
  Result<Place> walk(InodeNumber start, std::string_view path, Follow follow, int& links_left);
  Errno step(Place& place);
  Errno follow_link(Place& place, int& links_left);
  Result<Place> existing(std::string_view path, Follow follow);
  Result<Place> vacant(std::string_view path);
  // `on_host` makes the same change there, for what writes through.
  Result<Stat*> edit_stat(std::string_view path, Follow follow, FunctionRef<Errno(const Stat& stat)> check,
                          FunctionRef<Errno(const Inode& inode, std::string_view host_path)> on_host);
  Errno stamp(std::string_view path, std::optional<Nanoseconds> accessed, std::optional<Nanoseconds> modified,
              Follow follow, FunctionRef<Errno(const Stat& stat)> check);
  // Linux's rules for who may do what (permissions.cpp).
  Errno refuse(Errno error);
  Errno may_own(const Stat& stat) { return who.owns(stat) ? Errno::Ok : refuse(Errno::NotPermitted); }
  Errno may_add_to(InodeNumber directory);
  Errno may_remove(const Place& place);
  Errno may_move(const Place& source, const Place& target);
  Errno may_link(const Stat& stat);
  Errno may_follow(const Place& link);
  Errno may_give(const Stat& stat, std::optional<uint32_t> owner, std::optional<uint32_t> group);
  void claim(InodeNumber made, InodeNumber directory);

  Errno check_replaceable(const Place& source, const Place& target);
  Errno remove(const Place& place);
  void forget(const Place& place);

  Tree& tree_;
  FilesOwner& owner_;
};

// "a/b" from "a" or "a/" and "b"; just "b" when the directory is empty.
String join_path(std::string_view directory, std::string_view name);
// Removes ".", ".." and doubled slashes from an absolute path, by its text alone.
String normalize_path(std::string_view path);
// As the utilities basename and dirname.
std::string_view base_name(std::string_view path);
std::string_view directory_name(std::string_view path);

}  // namespace fuelsh
