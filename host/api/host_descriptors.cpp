#include "host/api/host_descriptors.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>

namespace fuelsh {
namespace {

struct Pool {
  std::mutex mutex;
  std::list<PooledDescriptor*> by_last_use;
};

// Never destroyed, since a sandbox may be static too.
Pool& pool() {
  static Pool* const shared = new Pool;
  return *shared;
}

}  // namespace

size_t descriptor_share() {
  static const size_t share = [] {
    constexpr rlim_t kMostUseful = 16 << 10;
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    return static_cast<size_t>(std::clamp<rlim_t>(limit.rlim_cur / 4, 1, kMostUseful));
  }();
  return share;
}

Errno last_host_error() {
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

HostDescriptor::~HostDescriptor() {
  if (fd_ >= 0) close(fd_);
}

// With the pool's mutex held.
PooledDescriptor::Share PooledDescriptor::leave_pool() {
  if (descriptor_) pool().by_last_use.erase(place_);
  return std::move(descriptor_);
}

PooledDescriptor::~PooledDescriptor() {
  Share closed_after_unlocking;
  const std::lock_guard lock(pool().mutex);
  closed_after_unlocking = leave_pool();
}

PooledDescriptor::Share PooledDescriptor::borrow() {
  auto& [mutex, by_last_use] = pool();
  const std::lock_guard lock(mutex);
  if (descriptor_) by_last_use.splice(by_last_use.end(), by_last_use, place_);
  return descriptor_;
}

PooledDescriptor::Share PooledDescriptor::lend(HostDescriptor opened) {
  Share share = std::make_shared<HostDescriptor>(std::move(opened));
  auto& [mutex, by_last_use] = pool();
  const std::lock_guard lock(mutex);
  leave_pool();
  if (by_last_use.size() >= descriptor_share()) by_last_use.front()->leave_pool();
  place_ = by_last_use.insert(by_last_use.end(), this);
  descriptor_ = share;
  return share;
}

bool PooledDescriptor::close_all() {
  auto& [mutex, by_last_use] = pool();
  const std::lock_guard lock(mutex);
  const bool had_any = !by_last_use.empty();
  while (!by_last_use.empty()) by_last_use.front()->leave_pool();
  return had_any;
}

}  // namespace fuelsh
