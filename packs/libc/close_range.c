// musl has no wrapper for this call. Without it, Python's subprocess closes a thousand descriptors one by one.
#include <unistd.h>

#include "syscall.h"

int close_range(unsigned first, unsigned last, int flags) { return syscall(SYS_close_range, first, last, flags); }
