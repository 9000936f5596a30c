// For code that uses instructions which only some processors have. Its results and fuel must be the plain path's.
//
// Ask with CPU_FEATURE_ACTIVE: glibc has asked the processor already, and __builtin_cpu_supports asks again at every
// start. It stands in only with musl, and with glibc before 2.33.
#pragma once

#ifdef __x86_64__
#include <immintrin.h>
#if __has_include(<sys/platform/x86.h>)
#include <stdbool.h>  // glibc 2.36 writes _Bool in the next header
#include <sys/platform/x86.h>
#else
#define CPU_FEATURE_ACTIVE(name) (__builtin_cpu_supports(FUELSH_CPU_##name) != 0)
#define FUELSH_CPU_AVX2 "avx2"
#define FUELSH_CPU_BMI1 "bmi"
#define FUELSH_CPU_BMI2 "bmi2"
#define FUELSH_CPU_PCLMULQDQ "pclmul"
#define FUELSH_CPU_SHA "sha"
#define FUELSH_CPU_SSE4_1 "sse4.1"
#define FUELSH_CPU_SSSE3 "ssse3"
#endif
#endif
