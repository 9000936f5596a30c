// Mounts: the only code that lets a script's actions reach the host's files.
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef SYS_openat2
#include <linux/openat2.h>
#endif

#include <algorithm>
#include <cstring>
#include <fuelsh/fuelsh.hpp>

#include "runtime/base/text.h"
#include "runtime/vfs/mount.h"

namespace fuelsh {
namespace {

Errno last_error() {
  switch (errno) {
    case ENOENT: return Errno::NotFound;
    case EACCES:
    case EPERM:
    case ELOOP: return Errno::AccessDenied;
    case ENOTDIR: return Errno::NotDirectory;
    case EMFILE:
    case ENFILE: return Errno::TooManyOpen;
    case EEXIST: return Errno::Exists;
    case EISDIR: return Errno::IsDirectory;
    case ENOTEMPTY: return Errno::NotEmpty;
    case ENAMETOOLONG: return Errno::NameTooLong;
    case EROFS: return Errno::ReadOnly;
    case EBUSY: return Errno::Busy;
    case EXDEV: return Errno::CrossDevice;
    case EFBIG: return Errno::TooLarge;
    case EDQUOT:
    case ENOSPC: return Errno::NoSpace;
    default: return Errno::Io;
  }
}

// A script may not leave the host a set-ID file, nor a link that would lead its programs out of the folder.
constexpr uint32_t kSafeModeBits = 01777;

bool may_lead_outside(std::string_view target) {
  return target.starts_with('/') || contains(target, '\0') ||
         ("/" + std::string(target) + "/").find("/../") != kNowhere;
}

std::string last_name(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

timespec host_time(std::optional<Nanoseconds> time) {
  if (!time) return {0, UTIME_OMIT};
  const bool borrows = *time % kSecond < 0;
  return {*time / kSecond - (borrows ? 1 : 0), *time % kSecond + (borrows ? kSecond : 0)};
}

class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }
  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }

 private:
  int fd_;
};

class OpenFile final : public HostFile {
 public:
  explicit OpenFile(Descriptor file) : file_(std::move(file)) {}

  Result<size_t> read_at(uint64_t offset, char* into, size_t count) override {
    const ssize_t got = pread(file_.get(), into, count, static_cast<off_t>(offset));
    if (got < 0) return last_error();
    return static_cast<size_t>(got);
  }

  Errno write_at(uint64_t offset, std::string_view bytes) override {
    for (size_t done = 0; done < bytes.size();) {
      const ssize_t put =
          pwrite(file_.get(), bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
      if (put < 0) return last_error();
      done += static_cast<size_t>(put);
    }
    return Errno::Ok;
  }

  Errno resize(uint64_t size) override {
    return ftruncate(file_.get(), static_cast<off_t>(size)) == 0 ? Errno::Ok : last_error();
  }

  Result<uint64_t> size() override {
    struct stat host{};
    if (fstat(file_.get(), &host) != 0) return last_error();
    return static_cast<uint64_t>(host.st_size);
  }

 private:
  Descriptor file_;
};

class Folder final : public Mount {
 public:
  Folder(Descriptor root, MountMode how) : Mount(how), root_(std::move(root)) {}

  Errno list(std::string_view path, Visitor visit) const override {
    Result<Descriptor> folder = open_beneath(path, O_DIRECTORY);
    if (!folder) return folder.error();
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(folder->get()), closedir);
    if (!listing) return last_error();
    const int fd = folder->release();
    Vector<String> names;
    while (const dirent* entry = readdir(listing.get())) {
      if (const std::string_view name = entry->d_name; name != "." && name != "..") names.emplace_back(name);
    }
    std::ranges::sort(names);
    for (const String& name : names) {
      struct stat host{};
      if (fstatat(fd, name.c_str(), &host, AT_SYMLINK_NOFOLLOW) != 0) continue;  // it has just gone
      char target[4096];
      const ssize_t length = S_ISLNK(host.st_mode) ? readlinkat(fd, name.c_str(), target, sizeof target) : 0;
      const FileType type = S_ISREG(host.st_mode)    ? FileType::Regular
                            : S_ISDIR(host.st_mode)  ? FileType::Directory
                            : S_ISLNK(host.st_mode)  ? FileType::Symlink
                            : S_ISFIFO(host.st_mode) ? FileType::Fifo
                                                     : FileType::Device;
      visit(name,
            {.type = type,
             .mode = host.st_mode & 07777,
             .size = static_cast<uint64_t>(host.st_size),
             .modified = host.st_mtim.tv_sec * kSecond + host.st_mtim.tv_nsec},
            {target, static_cast<size_t>(std::max<ssize_t>(length, 0))});
    }
    return Errno::Ok;
  }

  Result<std::unique_ptr<HostFile>> open(std::string_view path, HostAccess access) const override {
    const int flags = access == HostAccess::Read ? O_RDONLY : access == HostAccess::Write ? O_WRONLY : O_RDWR;
    Result<Descriptor> file = open_beneath(path, flags | O_NONBLOCK | O_NOCTTY);
    if (!file) return file.error();
    if (struct stat host{}; fstat(file->get(), &host) != 0 || !S_ISREG(host.st_mode)) return Errno::NoDevice;
    return std::unique_ptr<HostFile>(std::make_unique<OpenFile>(std::move(*file)));
  }

  // The owner keeps access, since the sandbox does not enforce modes (L-FS-002) and opens the file afresh to fill it.
  Errno create(std::string_view path, FileType type, uint32_t permissions,
               std::string_view link_target) const override {
    if (type == FileType::Fifo || (type == FileType::Symlink && may_lead_outside(link_target)))
      return Errno::NotPermitted;
    return in_parent(path, [&](int parent, const char* name) {
      if (type == FileType::Symlink) return symlinkat(std::string(link_target).c_str(), parent, name);
      if (type == FileType::Directory) return mkdirat(parent, name, (permissions & kSafeModeBits) | S_IRWXU);
      return mknodat(parent, name, S_IFREG | (permissions & kSafeModeBits) | S_IRUSR | S_IWUSR, 0);
    });
  }

  Errno remove(std::string_view path, FileType type) const override {
    return in_parent(path, [&](int parent, const char* name) {
      return unlinkat(parent, name, type == FileType::Directory ? AT_REMOVEDIR : 0);
    });
  }

  Errno rename(std::string_view from, std::string_view to) const override {
    const Result<Descriptor> target = open_parent(to);
    if (!target) return target.error();
    return in_parent(from, [&](int parent, const char* name) {
      return renameat(parent, name, target->get(), last_name(to).c_str());
    });
  }

  Errno set_mode(std::string_view path, uint32_t permissions) const override {
    if ((permissions & ~kSafeModeBits) != 0) return Errno::NotPermitted;
    return in_parent(
        path, [&](int parent, const char* name) { return fchmodat(parent, name, permissions, AT_SYMLINK_NOFOLLOW); });
  }

  Errno set_times(std::string_view path, std::optional<Nanoseconds> accessed,
                  std::optional<Nanoseconds> modified) const override {
    const timespec times[] = {host_time(accessed), host_time(modified)};
    return in_parent(path,
                     [&](int parent, const char* name) { return utimensat(parent, name, times, AT_SYMLINK_NOFOLLOW); });
  }

 private:
  Result<Descriptor> open_parent(std::string_view path) const {
    if (last_name(path) == ".." || contains(path, '\0')) return Errno::AccessDenied;
    return open_beneath(contains(path, '/') ? path.substr(0, path.rfind('/')) : ".", O_PATH | O_DIRECTORY);
  }

  // Makes a system call on the path's last name.
  Errno in_parent(std::string_view path, FunctionRef<int(int parent, const char* name)> call) const {
    const Result<Descriptor> parent = open_parent(path);
    if (!parent) return parent.error();
    return call(parent->get(), last_name(path).c_str()) == 0 ? Errno::Ok : last_error();
  }

  // Never through a link, so that nothing the host changes can lead outside.
  Result<Descriptor> open_beneath(std::string_view path, int flags) const {
    if (contains(path, '\0')) return Errno::AccessDenied;
#ifdef SYS_openat2
    open_how how{.flags = static_cast<uint64_t>(flags | O_CLOEXEC), .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
    const auto fd = static_cast<int>(syscall(SYS_openat2, root_.get(), std::string(path).c_str(), &how, sizeof how));
    if (fd >= 0) return Descriptor(fd);
    // Kernels before 5.6 lack the call, and some containers forbid it.
    if (errno != ENOSYS && errno != EPERM) return last_error();
#endif
    return open_by_steps(path, flags);
  }

  Result<Descriptor> open_by_steps(std::string_view path, int flags) const {
    Descriptor at;
    for (size_t start = 0, slash = 0; slash != kNowhere; start = slash + 1) {
      slash = path.find('/', start);
      const std::string name(path.substr(start, slash - start));
      if (name == "..") return Errno::AccessDenied;
      const int kind = slash == kNowhere ? flags : O_PATH | O_DIRECTORY;
      const int fd = openat(start == 0 ? root_.get() : at.get(), name.c_str(), kind | O_NOFOLLOW | O_CLOEXEC);
      if (fd < 0) return last_error();
      at = Descriptor(fd);
    }
    return at;
  }

  Descriptor root_;
};

}  // namespace

HostFolder::HostFolder(const std::string& host_path, Access access) {
  Descriptor root(::open(host_path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (root.get() < 0) throw Error("cannot mount " + host_path + ": " + std::strerror(errno));
  const MountMode mode = access == Access::Overlay     ? MountMode::Overlay
                         : access == Access::ReadWrite ? MountMode::ReadWrite
                                                       : MountMode::ReadOnly;
  mount_ = std::make_shared<Folder>(std::move(root), mode);
}

}  // namespace fuelsh
