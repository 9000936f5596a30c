#include "host/api/host_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>

namespace fuelsh {
namespace {

using Share = PooledDescriptor::Share;

constexpr int kMostPinned = 64;

}  // namespace

class OpenFiles::File final : public HostFile {
 public:
  File(OpenFiles& owner, std::string_view path, int flags) : owner_(owner), path_(path), flags_(flags) {}
  ~File() override {
    if (!listed_) return;
    const std::lock_guard lock(owner_.mutex_);
    if (pinned_) --owner_.pinned_;
    else owner_.unpinned_.erase(place_);
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  Result<size_t> read_at(uint64_t offset, char* into, size_t count) override {
    const Result<Share> file = descriptor();
    if (!file) return file.error();
    const ssize_t got = pread((*file)->get(), into, count, static_cast<off_t>(offset));
    if (got < 0) return last_host_error();
    return static_cast<size_t>(got);
  }

  Errno write_at(uint64_t offset, std::string_view bytes) override {
    const Result<Share> file = descriptor();
    if (!file) return file.error();
    const int fd = (*file)->get();
    const bool appends = offset == UINT64_MAX;
    if (appends && (flags_.fetch_or(O_APPEND) & O_APPEND) == 0 && fcntl(fd, F_SETFL, O_APPEND) != 0)
      return last_host_error();
    for (size_t done = 0; done < bytes.size();) {
      const std::string_view rest = bytes.substr(done);
      const ssize_t put = appends ? write(fd, rest.data(), rest.size())
                                  : pwrite(fd, rest.data(), rest.size(), static_cast<off_t>(offset + done));
      if (put < 0) return last_host_error();
      done += static_cast<size_t>(put);
    }
    return Errno::Ok;
  }

  Errno resize(uint64_t size) override {
    const Result<Share> file = descriptor();
    if (!file) return file.error();
    return ftruncate((*file)->get(), static_cast<off_t>(size)) == 0 ? Errno::Ok : last_host_error();
  }

  Result<uint64_t> size() override {
    const Result<Share> file = descriptor();
    if (!file) return file.error();
    struct stat host{};
    if (fstat((*file)->get(), &host) != 0) return last_host_error();
    return static_cast<uint64_t>(host.st_size);
  }

  // These need the owner's mutex, once the file is listed.
  Result<Share> borrow_or_open() {
    if (Share held = pinned_ ? pinned_ : pooled_.borrow()) return held;
    Result<HostDescriptor> opened = owner_.open_beneath_(path_, flags_);
    if (!opened) return opened.error();
    struct stat host{};
    if (fstat(opened->get(), &host) != 0 || !S_ISREG(host.st_mode)) return Errno::NoDevice;
    // The host may have put another file in its place.
    const Identity found{host.st_dev, host.st_ino};
    if (identity_.value_or(found) != found) return Errno::Io;
    identity_ = found;
    return pooled_.lend(std::move(*opened));
  }
  void list() {
    place_ = owner_.unpinned_.emplace(path_, this);
    listed_ = true;
  }
  Errno pin() {
    if (owner_.pinned_ == kMostPinned) return Errno::TooManyOpen;
    Result<Share> file = borrow_or_open();
    if (!file) return file.error();
    pinned_ = std::move(*file);
    ++owner_.pinned_;
    owner_.unpinned_.erase(place_);
    return Errno::Ok;
  }

 private:
  using Identity = std::pair<dev_t, ino_t>;

  Result<Share> descriptor() {
    if (!listed_) return borrow_or_open();
    const std::lock_guard lock(owner_.mutex_);
    return borrow_or_open();
  }

  OpenFiles& owner_;
  const String path_;
  std::atomic<int> flags_;
  std::optional<Identity> identity_;
  PooledDescriptor pooled_;
  Share pinned_;
  ByPath::iterator place_;
  bool listed_ = false;
};

Result<std::unique_ptr<HostFile>> OpenFiles::open(std::string_view path, HostAccess access, MountMode mode) {
  const int flags = access == HostAccess::Read ? O_RDONLY : access == HostAccess::Write ? O_WRONLY : O_RDWR;
  auto file = std::make_unique<File>(*this, path, flags | O_NONBLOCK | O_NOCTTY);
  if (const Result<Share> opened = file->borrow_or_open(); !opened) return opened.error();
  if (mode == MountMode::ReadWrite) {
    const std::lock_guard lock(mutex_);
    file->list();
  }
  return std::unique_ptr<HostFile>(std::move(file));
}

Errno OpenFiles::pin(std::string_view path) {
  const std::string guest = path == "." ? "" : std::string(path) + '/';
  const std::lock_guard lock(mutex_);
  for (;;) {
    auto next = unpinned_.find(path);
    if (next == unpinned_.end()) next = unpinned_.lower_bound(guest);
    if (next == unpinned_.end() || (next->first != path && !next->first.starts_with(guest))) return Errno::Ok;
    if (const Errno error = next->second->pin(); failed(error)) return error;
  }
}

}  // namespace fuelsh
