// For code that uses instructions which only some processors have. Its results and fuel must be the plain path's.
//
// Ask with CPU_FEATURE_ACTIVE: the C library has asked the processor already, and __builtin_cpu_supports would ask
// again at every start.
#pragma once

#ifdef __x86_64__
#include <immintrin.h>
#include <stdbool.h>  // glibc 2.36 writes _Bool in the next header
#include <sys/platform/x86.h>
#endif
