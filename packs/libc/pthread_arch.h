// The host rewrites this word whenever it switches threads.
extern uintptr_t __thread_pointer;

static inline uintptr_t __get_tp(void) { return __thread_pointer; }

#define MC_PC gregs[REG_RIP]
