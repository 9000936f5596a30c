// Emscripten imitates Linux closely enough to use this too.
#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif
#ifdef SYS_openat2
#include <linux/openat2.h>
#endif

#include <atomic>
#include <cerrno>
#include <initializer_list>

#include "runtime/base/platform.h"

namespace fuelsh::platform {
namespace {

// Older headers lack these, and older kernels refuse them.
constexpr int kPopulateWrite = 23;
constexpr int kGuardInstall = 102;

void* load_any(std::initializer_list<const char*> names, int binding) {
  for (const char* name : names) {
    if (void* library = dlopen(name, binding | RTLD_LOCAL)) return library;
  }
  return nullptr;
}

}  // namespace

void prefer_huge_pages(void* start, size_t bytes) { madvise(start, bytes, MADV_HUGEPAGE); }
void avoid_huge_pages(void* start, size_t bytes) { madvise(start, bytes, MADV_NOHUGEPAGE); }
void bring_in_pages(void* start, size_t bytes) { madvise(start, bytes, kPopulateWrite); }
void drop_pages(void* start, size_t bytes) { madvise(start, bytes, MADV_DONTNEED); }
bool guard_pages(void* start, size_t bytes) { return madvise(start, bytes, kGuardInstall) == 0; }

void* enlarge_mapping(void* start, size_t old_bytes, size_t new_bytes) {
  void* larger = mremap(start, old_bytes, new_bytes, MREMAP_MAYMOVE);
  return larger != MAP_FAILED ? larger : nullptr;
}

size_t usable_size(void* block) { return malloc_usable_size(block); }

void* load(Library library) {
  switch (library) {
    case Library::Mimalloc: return load_any({"libmimalloc.so.2", "libmimalloc.so.3"}, RTLD_NOW);
    case Library::Hyperscan: return load_any({"libhs.so.5"}, RTLD_LAZY);
    case Library::Curl: return load_any({"libcurl.so.4"}, RTLD_LAZY);
    case Library::Edit: return load_any({"libedit.so.2", "libedit.so.0"}, RTLD_LAZY);  // Debian's number, and others'
    case Library::Seccomp: return load_any({"libseccomp.so.2"}, RTLD_NOW);
  }
  return nullptr;
}

unsigned allowed_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<unsigned>(CPU_COUNT(&cores)) : 0;
}

bool may_have_threads() {
#if __has_include(<sys/single_threaded.h>)
  return __libc_single_threaded == 0;
#else
  return true;
#endif
}

timespec read_clock(clockid_t clock) {
  timespec time{};
#if defined(SYS_clock_gettime) && defined(__LP64__)
  // The usual way is quicker, but its first use takes three page faults, which is as long as this many calls.
  static constinit std::atomic<int> slow_readings = 32;
  if (slow_readings.load(std::memory_order_relaxed) > 0) {
    --slow_readings;
    if (syscall(SYS_clock_gettime, clock, &time) == 0) return time;
  }
#endif
  clock_gettime(clock, &time);
  return time;
}

int flags_to_search() { return O_PATH | O_DIRECTORY; }

std::optional<int> open_beneath([[maybe_unused]] int folder, [[maybe_unused]] const char* path,
                                [[maybe_unused]] int flags) {
#ifdef SYS_openat2
  open_how how{.flags = static_cast<uint64_t>(flags), .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
  const auto fd = static_cast<int>(syscall(SYS_openat2, folder, path, &how, sizeof how));
  // Kernels before 5.6 lack the call, and some containers forbid it.
  if (fd >= 0 || (errno != ENOSYS && errno != EPERM)) return fd;
#endif
  return std::nullopt;
}

}  // namespace fuelsh::platform
