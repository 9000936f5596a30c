// The host's file descriptors, which all the sandboxes of a process share.
//
// A script may hold thousands of mounted files open, and the process may have only 1,024 descriptors:
//
//     for ((i = 3; i < 1024; i++)); do eval "exec $i< /data/a"; done
//
// So an open file only borrows one from a pool. The pool takes back the one that was used longest ago, and that file
// opens itself again when it is next used. Neither a script nor its fuel can tell.
#pragma once

#include <list>
#include <memory>
#include <utility>

#include "runtime/base/result.h"

namespace fuelsh {

// A quarter of the process's limit. Mounts may hold that many, and HTTP as many again.
size_t descriptor_share();

// `errno`, as a script sees it.
Errno last_host_error();

class HostDescriptor {
 public:
  explicit HostDescriptor(int fd = -1) : fd_(fd) {}
  HostDescriptor(HostDescriptor&& other) noexcept : fd_(other.release()) {}
  HostDescriptor& operator=(HostDescriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~HostDescriptor();
  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }

 private:
  int fd_;
};

// One file's place in the pool. Any thread may take its descriptor away, so a user holds a share during each call.
class PooledDescriptor {
 public:
  using Share = std::shared_ptr<const HostDescriptor>;

  PooledDescriptor() = default;
  ~PooledDescriptor();
  PooledDescriptor(const PooledDescriptor&) = delete;
  PooledDescriptor& operator=(const PooledDescriptor&) = delete;

  // Null if the pool has taken it back.
  Share borrow();
  Share lend(HostDescriptor opened);
  // For when the host has none left. False if the pool had none either.
  static bool close_all();

 private:
  Share leave_pool();

  Share descriptor_;
  std::list<PooledDescriptor*>::iterator place_;  // while there is a descriptor
};

}  // namespace fuelsh
