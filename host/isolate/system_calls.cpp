#include "host/isolate/system_calls.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fuelsh/common.hpp>

#include "runtime/base/platform.h"

namespace fuelsh {
namespace {

// The last in each list are the names on machines whose numbers have 32 bits.
// clang-format off
constexpr const char* kCallsOfAnyWorker[] = {
    "read", "readv", "pread64", "write", "writev", "lseek", "close", "poll", "ppoll",
    "fstat", "newfstatat", "stat", "statx", "getdents64", "readlinkat", "access", "faccessat",
    "brk", "mmap", "mremap", "mprotect", "munmap",
    "futex", "sched_yield", "getcpu", "getpid", "gettid", "getrandom", "getrusage", "sysinfo",
    "clock_gettime", "gettimeofday", "time", "clock_nanosleep", "nanosleep",
    "rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "restart_syscall", "exit", "exit_group",
#ifdef FUELSH_ASAN
    "pipe", "pipe2",  // by which UBSan asks whether memory can be read
#endif
    "_llseek", "fstat64", "fstatat64", "mmap2", "futex_time64", "clock_gettime64"};
// With what a new thread calls, since each request has its own.
constexpr const char* kCallsForNetwork[] = {
    "connect", "shutdown", "getsockname", "getpeername", "getsockopt", "setsockopt",
    "sendto", "sendmsg", "sendmmsg", "recvfrom", "recvmsg", "pipe", "pipe2", "eventfd2", "uname",
    "getuid", "geteuid", "getgid", "getegid", "set_robust_list", "rseq", "sched_getaffinity",
    "send", "recv"};
// clang-format on

struct Libseccomp {
  Libseccomp() {
    if (!usable) throw Error(std::string("cannot load libseccomp.so.2 (on Debian, libseccomp2): ") + dlerror());
  }
  void* find(const char* name) {
    void* const found = usable ? dlsym(handle, name) : nullptr;
    usable = found != nullptr;
    return found;
  }

  void* const handle = platform::load(platform::Library::Seccomp);
  bool usable = handle != nullptr;
#define FUELSH_BIND(name) \
  decltype(&seccomp_##name) const name = reinterpret_cast<decltype(&seccomp_##name)>(find("seccomp_" #name))
  FUELSH_BIND(init);
  FUELSH_BIND(syscall_resolve_name);
  FUELSH_BIND(rule_add_array);
  FUELSH_BIND(load);
  FUELSH_BIND(release);
#undef FUELSH_BIND
};

const Libseccomp& seccomp() {
  static const Libseccomp loaded;
  return loaded;
}

scmp_arg_cmp has_bits(unsigned argument, uint64_t mask, uint64_t bits) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, bits};
}
// Of an int, whose register's upper half may hold anything.
scmp_arg_cmp is(unsigned argument, uint32_t value) { return has_bits(argument, UINT32_MAX, value); }

class Filter {
 public:
  // The C library takes ENOSYS as its cue to try an older call, so one that is newer than these lists does no harm.
  Filter() : context_(seccomp().init(SCMP_ACT_ERRNO(ENOSYS))) { check(context_ != nullptr ? 0 : -ENOSYS); }
  ~Filter() { seccomp().release(context_); }
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;

  void allow(const char* name, std::initializer_list<scmp_arg_cmp> conditions = {}) {
    const int call = seccomp().syscall_resolve_name(name);
    if (call < 0) return;  // this kind of machine has none
    check(seccomp().rule_add_array(context_, SCMP_ACT_ALLOW, call, static_cast<unsigned>(conditions.size()),
                                   conditions.begin()));
  }
  void load() { check(seccomp().load(context_)); }

 private:
  static void check(int result) {
    if (result < 0) throw Error(std::string("the kernel refuses a seccomp filter: ") + std::strerror(-result));
  }

  scmp_filter_ctx context_;
};

void allow_network(Filter& filter) {
  constexpr uint64_t kTypeBits = 0xF;
  for (const char* name : kCallsForNetwork) filter.allow(name);
  for (const uint32_t family : {AF_INET, AF_INET6}) {
    for (const uint64_t type : {SOCK_STREAM, SOCK_DGRAM})
      filter.allow("socket", {is(0, family), has_bits(1, kTypeBits, type)});
  }
  // libcurl wakes itself with a pair. A pair for datagrams could also write to the host's services.
  filter.allow("socketpair", {is(0, AF_UNIX), has_bits(1, kTypeBits, SOCK_STREAM)});
  for (const uint32_t request : {FIONREAD, FIONBIO}) filter.allow("ioctl", {is(1, request)});
  filter.allow("clone", {has_bits(0, CLONE_THREAD, CLONE_THREAD)});
}

}  // namespace

void load_libseccomp() { seccomp(); }

void allow_only(const AllowedCalls& allowed) {
  constexpr uint32_t kGuardInstall = 102;  // MADV_GUARD_INSTALL, which older headers lack
  Filter filter;
  for (const char* name : kCallsOfAnyWorker) filter.allow(name);
  filter.allow("openat", {has_bits(2, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY)});
  if (allowed.openat2) filter.allow("openat2");
  // F_SETOWN would send signals, and the advice from 100 up lets root spoil the machine's memory.
  for (const uint32_t command : {F_GETFD, F_SETFD, F_GETFL, F_SETFL}) {
    for (const char* name : {"fcntl", "fcntl64"}) filter.allow(name, {is(1, command)});
  }
  filter.allow("madvise", {has_bits(2, UINT32_MAX & ~63U, 0)});
  filter.allow("madvise", {has_bits(2, UINT32_MAX & ~1U, kGuardInstall)});
  filter.allow("prlimit64", {is(0, 0), {2, SCMP_CMP_EQ, 0, 0}});     // only to read its own
  filter.allow("tgkill", {is(0, static_cast<uint32_t>(getpid()))});  // for abort
  if (allowed.network) allow_network(filter);
  filter.load();
}

}  // namespace fuelsh
