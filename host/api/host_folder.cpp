// Mounts: the only code that lets a script's actions reach the host's files.
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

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
    default: return Errno::Io;
  }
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

  Result<std::unique_ptr<HostFile>> open(std::string_view path) const override {
    Result<Descriptor> file = open_beneath(path, O_NONBLOCK | O_NOCTTY);
    if (!file) return file.error();
    if (struct stat host{}; fstat(file->get(), &host) != 0 || !S_ISREG(host.st_mode)) return Errno::NoDevice;
    return std::unique_ptr<HostFile>(std::make_unique<OpenFile>(std::move(*file)));
  }

 private:
  // One component at a time and never through a link, so that nothing the host changes can lead outside.
  Result<Descriptor> open_beneath(std::string_view path, int flags) const {
    Descriptor at;
    for (size_t start = 0, slash = 0; slash != kNowhere; start = slash + 1) {
      slash = path.find('/', start);
      const std::string name(path.substr(start, slash - start));
      if (name == "..") return Errno::AccessDenied;
      const int kind = slash == kNowhere ? O_RDONLY | flags : O_PATH | O_DIRECTORY;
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
  mount_ =
      std::make_shared<Folder>(std::move(root), access == Access::Overlay ? MountMode::Overlay : MountMode::ReadOnly);
}

}  // namespace fuelsh
