// Mounts: with host_file.cpp, the only code that lets a script's actions reach the host's files.
#include "host/api/host_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fuelsh/fuelsh.hpp>

#include "host/api/host_file.h"
#include "host/api/sandbox_core.h"
#include "host/api/shared_work.h"
#include "runtime/base/platform.h"
#include "runtime/base/text.h"
#include "runtime/vfs/mount_survey.h"

namespace fuelsh {
namespace {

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

// Times outside the years 1678 to 2261 stop at the edge.
Nanoseconds sandbox_time(const timespec& time) {
  constexpr int64_t kFarthest = kNever / kSecond;
  const int64_t seconds = time.tv_sec;
  if (seconds >= -kFarthest && seconds < kFarthest) return seconds * kSecond + time.tv_nsec;
  return (seconds < 0 ? -kFarthest : kFarthest) * kSecond;
}

Stat sandbox_stat(const struct stat& host) {
  const FileType type = S_ISREG(host.st_mode)    ? FileType::Regular
                        : S_ISDIR(host.st_mode)  ? FileType::Directory
                        : S_ISLNK(host.st_mode)  ? FileType::Symlink
                        : S_ISFIFO(host.st_mode) ? FileType::Fifo
                                                 : FileType::Device;
  return {.type = type,
          .mode = host.st_mode & 07777,
          .owner = host.st_uid,
          .group = host.st_gid,
          .size = static_cast<uint64_t>(host.st_size),
          .modified = sandbox_time(host.st_mtim)};
}

// These three run on threads that have no meter.
void find_stats(int folder, std::span<MountSurvey::Sighting> names) {
  std::string name;
  for (MountSurvey::Sighting& sighting : names) {
    name = sighting.name;
    struct stat host{};
    const bool inside = name != ".." && !contains(name, '/');
    if (!inside || fstatat(folder, name.c_str(), &host, AT_SYMLINK_NOFOLLOW) != 0) continue;
    const Stat stat = sandbox_stat(host);
    sighting = {sighting.name, true, stat.type, stat.mode, stat.size, stat.modified};
  }
}

bool may_hold_others(HostDescriptor folder, std::span<const MountSurvey::Sighting> names) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(folder.get()), closedir);
  if (!listing) return true;
  const int fd = folder.release();
  for (std::string name;;) {
    errno = 0;
    const dirent* entry = readdir(listing.get());
    if (entry == nullptr) return errno != 0;
    name = entry->d_name;
    if (name == "." || name == "..") continue;
    struct stat host{};
    if (entry->d_type == DT_UNKNOWN && fstatat(fd, entry->d_name, &host, AT_SYMLINK_NOFOLLOW) != 0) return true;
    if (entry->d_type == DT_DIR || S_ISDIR(host.st_mode)) name += '/';
    if (!std::ranges::binary_search(names, std::string_view(name), {}, &MountSurvey::Sighting::name)) return true;
  }
}

void answer_question(MountSurvey::Question question, HostDescriptor opened, MountSurvey::Folder& folder) {
  struct stat host{};
  if (fstat(opened.get(), &host) != 0) return;
  if (question == MountSurvey::Question::Stats) find_stats(opened.get(), folder.names);
  else folder.holds_others = may_hold_others(std::move(opened), folder.names);
  folder.mode = host.st_mode & 07777;
  folder.answered = true;
}

// fchmodat can refuse to follow a link only by way of /proc, which a chroot may lack.
int change_mode(int parent, const char* name, const struct stat& host, uint32_t permissions) {
  if (S_ISREG(host.st_mode) || S_ISDIR(host.st_mode)) {
    const HostDescriptor file(openat(parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    if (file.get() >= 0) return fchmod(file.get(), permissions);
  }
  return fchmodat(parent, name, permissions, AT_SYMLINK_NOFOLLOW);
}

class Folder final : public Mount {
 public:
  Folder(HostDescriptor root, MountMode how) : Mount(how), root_(std::move(root)) {}

  int root() const { return root_.get(); }

  Errno list(std::string_view path, Visitor visit) const override {
    Result<HostDescriptor> folder = open_beneath(path, O_DIRECTORY);
    if (!folder) return folder.error();
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(folder->get()), closedir);
    if (!listing) return last_host_error();
    const int fd = folder->release();
    Vector<String> names;
    for (;;) {
      errno = 0;
      const dirent* entry = readdir(listing.get());
      if (entry == nullptr && errno != 0) return last_host_error();
      if (entry == nullptr) break;
      if (const std::string_view name = entry->d_name; name != "." && name != "..") names.emplace_back(name);
    }
    std::ranges::sort(names);
    for (const String& name : names) {
      struct stat host{};
      if (fstatat(fd, name.c_str(), &host, AT_SYMLINK_NOFOLLOW) != 0) {
        if (errno == ENOENT) continue;  // it has just gone
        return last_host_error();
      }
      char target[4096];
      const ssize_t length = S_ISLNK(host.st_mode) ? readlinkat(fd, name.c_str(), target, sizeof target) : 0;
      visit(name, sandbox_stat(host), {target, static_cast<size_t>(std::max<ssize_t>(length, 0))});
    }
    return Errno::Ok;
  }

  // The time is the kernel's, so several threads share it. Each answer has its own place, and their order is no matter.
  void survey(const MountSurvey& survey) const override {
    constexpr size_t kNamesForAThread = 512;
    size_t names = 0;
    for (const MountSurvey::Folder& folder : survey.folders) names += folder.names.size();
    share_among_threads(survey.folders.size(), names / kNamesForAThread, [&](size_t index) {
      MountSurvey::Folder& folder = survey.folders[index];
      if (Result<HostDescriptor> opened = try_open_beneath(folder.path, O_DIRECTORY))
        answer_question(survey.question, std::move(*opened), folder);
    });
  }

  Result<std::unique_ptr<HostFile>> open(std::string_view path, HostAccess access) const override {
    return open_files_.open(path, access, mode);
  }

  // The owner keeps access, since the sandbox judges modes itself, and opens the file afresh to fill it.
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
    if (const Errno error = open_files_.pin(path); failed(error)) return error;
    return in_parent(path, [&](int parent, const char* name) {
      return unlinkat(parent, name, type == FileType::Directory ? AT_REMOVEDIR : 0);
    });
  }

  Errno rename(std::string_view from, std::string_view to) const override {
    for (const std::string_view path : {from, to}) {
      if (const Errno error = open_files_.pin(path); failed(error)) return error;
    }
    const Result<HostDescriptor> target = open_parent(to);
    if (!target) return target.error();
    return in_parent(from, [&](int parent, const char* name) {
      return renameat(parent, name, target->get(), last_name(to).c_str());
    });
  }

  Errno set_mode(std::string_view path, uint32_t permissions) const override {
    if ((permissions & ~kSafeModeBits) != 0) return Errno::NotPermitted;
    struct stat host{};
    Errno error = in_parent(
        path, [&](int parent, const char* name) { return fstatat(parent, name, &host, AT_SYMLINK_NOFOLLOW); });
    const uint32_t needed_to_open = S_ISDIR(host.st_mode) ? S_IXUSR : S_IRUSR | S_IWUSR;
    if ((host.st_mode & ~permissions & needed_to_open) != 0) error = open_files_.pin(path);
    if (failed(error)) return error;
    return in_parent(path, [&](int parent, const char* name) { return change_mode(parent, name, host, permissions); });
  }

  Errno set_times(std::string_view path, std::optional<Nanoseconds> accessed,
                  std::optional<Nanoseconds> modified) const override {
    const timespec times[] = {host_time(accessed), host_time(modified)};
    return in_parent(path,
                     [&](int parent, const char* name) { return utimensat(parent, name, times, AT_SYMLINK_NOFOLLOW); });
  }

 private:
  Result<HostDescriptor> open_parent(std::string_view path) const {
    if (last_name(path) == ".." || contains(path, '\0')) return Errno::AccessDenied;
    return open_beneath(contains(path, '/') ? path.substr(0, path.rfind('/')) : ".", platform::flags_to_search());
  }

  // Makes a system call on the path's last name.
  Errno in_parent(std::string_view path, FunctionRef<int(int parent, const char* name)> call) const {
    const Result<HostDescriptor> parent = open_parent(path);
    if (!parent) return parent.error();
    return call(parent->get(), last_name(path).c_str()) == 0 ? Errno::Ok : last_host_error();
  }

  Result<HostDescriptor> open_beneath(std::string_view path, int flags) const {
    Result<HostDescriptor> opened = try_open_beneath(path, flags);
    if (opened.error() == Errno::TooManyOpen && PooledDescriptor::close_all()) opened = try_open_beneath(path, flags);
    return opened;
  }

  // Never through a link, so that nothing the host changes can lead outside.
  Result<HostDescriptor> try_open_beneath(std::string_view path, int flags) const {
    if (contains(path, '\0')) return Errno::AccessDenied;
    const std::optional<int> fd = platform::open_beneath(root_.get(), std::string(path).c_str(), flags | O_CLOEXEC);
    if (!fd) return open_by_steps(path, flags);
    if (*fd < 0) return last_host_error();
    return HostDescriptor(*fd);
  }

  Result<HostDescriptor> open_by_steps(std::string_view path, int flags) const {
    HostDescriptor at;
    for (size_t start = 0, slash = 0; slash != kNowhere; start = slash + 1) {
      slash = path.find('/', start);
      const std::string name(path.substr(start, slash - start));
      if (name == "..") return Errno::AccessDenied;
      const int kind = slash == kNowhere ? flags : platform::flags_to_search();
      const int fd = openat(start == 0 ? root_.get() : at.get(), name.c_str(), kind | O_NOFOLLOW | O_CLOEXEC);
      if (fd < 0) return last_host_error();
      at = HostDescriptor(fd);
    }
    return at;
  }

  HostDescriptor root_;
  mutable OpenFiles open_files_{[this](std::string_view path, int flags) { return open_beneath(path, flags); }};
};

}  // namespace

HostFolder::HostFolder(const std::string& host_path, Access access) {
  HostDescriptor root(::open(host_path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (root.get() < 0) throw Error("cannot mount " + host_path + ": " + std::strerror(errno));
  const MountMode mode = access == Access::Overlay     ? MountMode::Overlay
                         : access == Access::ReadWrite ? MountMode::ReadWrite
                                                       : MountMode::ReadOnly;
  mount_ = std::make_shared<Folder>(std::move(root), mode);
}

int root_descriptor(const HostFolder& folder) { return static_cast<const Folder&>(Internals::mount(folder)).root(); }

}  // namespace fuelsh
