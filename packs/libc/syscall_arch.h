// Every system call is one import, with the numbers and structures of Linux on x86-64.
#define __SYSCALL_LL_E(x) (x)
#define __SYSCALL_LL_O(x) (x)
#define IPC_64 0

__attribute__((import_module("fuelsh"), import_name("syscall"))) long __fuelsh_syscall(long, long, long, long, long,
                                                                                       long, long);

static inline long __syscall0(long n) { return __fuelsh_syscall(n, 0, 0, 0, 0, 0, 0); }
static inline long __syscall1(long n, long a) { return __fuelsh_syscall(n, a, 0, 0, 0, 0, 0); }
static inline long __syscall2(long n, long a, long b) { return __fuelsh_syscall(n, a, b, 0, 0, 0, 0); }
static inline long __syscall3(long n, long a, long b, long c) { return __fuelsh_syscall(n, a, b, c, 0, 0, 0); }
static inline long __syscall4(long n, long a, long b, long c, long d) { return __fuelsh_syscall(n, a, b, c, d, 0, 0); }
static inline long __syscall5(long n, long a, long b, long c, long d, long e) {
  return __fuelsh_syscall(n, a, b, c, d, e, 0);
}
static inline long __syscall6(long n, long a, long b, long c, long d, long e, long f) {
  return __fuelsh_syscall(n, a, b, c, d, e, f);
}
