// Stands in for libm in the command, and loads it on first use: few scripts need it, and loading it is a twentieth of
// a short one's time. If a function is missing here, the linker simply brings libm back.
#include <dlfcn.h>
#include <gnu/lib-names.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "runtime/base/meter.h"

namespace {

// Null if the host has no descriptor or memory to load it with. The run in progress then traps before it can use what
// it was told, and a later one tries again.
[[gnu::cold]] void* find_in_libm(const char* name) {
  void* library = dlopen(LIBM_SO, RTLD_LAZY);
  if (void* function = library != nullptr ? dlsym(library, name) : nullptr) return function;
  if (fuelsh::current_meter != nullptr && fuelsh::current_meter->in_run()) {
    fuelsh::current_meter->mark_trapped(fuelsh::TrapKind::Host);
    return nullptr;
  }
  std::fprintf(stderr, "fuelsh: %s\n", dlerror());
  std::_Exit(2);
}

template <class Result, class... Parameters>
Result call(std::atomic<void*>& found, const char* name, Parameters... arguments) {
  void* function = found.load(std::memory_order_acquire);
  if (function == nullptr) found.store(function = find_in_libm(name), std::memory_order_release);
  return function != nullptr ? reinterpret_cast<Result (*)(Parameters...)>(function)(arguments...) : Result();
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORWARD(Result, name, parameters, ...)                    \
  extern "C" Result name parameters noexcept {                    \
    static constinit std::atomic<void*> found = nullptr;          \
    return call<Result>(found, #name __VA_OPT__(, ) __VA_ARGS__); \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define UNARY(name) FORWARD(double, name, (double x), x)
#define BINARY(name) FORWARD(double, name, (double x, double y), x, y)

// clang-format off
UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(cos) UNARY(cosh) UNARY(erf)
UNARY(erfc) UNARY(exp) UNARY(exp10) UNARY(exp2) UNARY(expm1) UNARY(j0) UNARY(j1) UNARY(log) UNARY(log10) UNARY(log1p)
UNARY(log2) UNARY(logb) UNARY(nearbyint) UNARY(round) UNARY(significand) UNARY(sin) UNARY(sinh) UNARY(sqrt) UNARY(tan)
UNARY(tanh) UNARY(tgamma) UNARY(y0) UNARY(y1) UNARY(ceil) UNARY(floor) UNARY(rint) UNARY(trunc)
BINARY(atan2) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(hypot) BINARY(nextafter) BINARY(pow)
BINARY(remainder) BINARY(scalb)
FORWARD(double, fma, (double x, double y, double z), x, y, z)
FORWARD(double, frexp, (double x, int* exponent), x, exponent)
FORWARD(double, ldexp, (double x, int exponent), x, exponent)
FORWARD(double, lgamma_r, (double x, int* sign), x, sign)
FORWARD(double, modf, (double x, double* whole), x, whole)
FORWARD(double, jn, (int order, double x), order, x)
FORWARD(double, yn, (int order, double x), order, x)
FORWARD(int, ilogb, (double x), x)
FORWARD(long long, llround, (double x), x)
FORWARD(long double, frexpl, (long double x, int* exponent), x, exponent)
FORWARD(long double, ldexpl, (long double x, int exponent), x, exponent)
FORWARD(long double, powl, (long double x, long double y), x, y)
FORWARD(long double, roundl, (long double x), x)
FORWARD(long double, rintl, (long double x), x)
FORWARD(long double, ceill, (long double x), x)
FORWARD(long double, floorl, (long double x), x)
FORWARD(long double, truncl, (long double x), x)
FORWARD(double, nan, (const char* payload), payload)
FORWARD(int, ilogbl, (long double x), x)
FORWARD(int, fegetround, (), )
FORWARD(int, fesetround, (int mode), mode)
    // clang-format on
