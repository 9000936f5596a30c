// Stands in for libm in the command, and loads it on first use: few scripts need it, and loading it is a twentieth of
// a short one's time. If a function is missing here, the linker simply brings libm back.
#include <dlfcn.h>
#include <gnu/lib-names.h>

#include <cstdio>
#include <cstdlib>

namespace {

void* find_in_libm(const char* name) {
  static void* const library = dlopen(LIBM_SO, RTLD_LAZY);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function != nullptr) return function;
  std::fprintf(stderr, "fuelsh: cannot load %s from %s\n", name, LIBM_SO);
  std::abort();
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORWARD(Result, name, parameters, arguments)                                          \
  extern "C" Result name parameters noexcept {                                                \
    static const auto function = reinterpret_cast<Result(*) parameters>(find_in_libm(#name)); \
    return function arguments;                                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define UNARY(name) FORWARD(double, name, (double x), (x))
#define BINARY(name) FORWARD(double, name, (double x, double y), (x, y))

// clang-format off
UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(cos) UNARY(cosh) UNARY(erf)
UNARY(erfc) UNARY(exp) UNARY(exp10) UNARY(exp2) UNARY(expm1) UNARY(j0) UNARY(j1) UNARY(log) UNARY(log10) UNARY(log1p)
UNARY(log2) UNARY(logb) UNARY(nearbyint) UNARY(round) UNARY(significand) UNARY(sin) UNARY(sinh) UNARY(sqrt) UNARY(tan)
UNARY(tanh) UNARY(tgamma) UNARY(y0) UNARY(y1)
BINARY(atan2) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(hypot) BINARY(nextafter) BINARY(pow)
BINARY(remainder) BINARY(scalb)
    // clang-format on
    FORWARD(double, fma, (double x, double y, double z), (x, y, z))
        FORWARD(double, frexp, (double x, int* exponent), (x, exponent))
            FORWARD(double, ldexp, (double x, int exponent), (x, exponent))
                FORWARD(double, lgamma_r, (double x, int* sign), (x, sign))
                    FORWARD(double, modf, (double x, double* whole), (x, whole))
                        FORWARD(double, jn, (int order, double x), (order, x))
                            FORWARD(double, yn, (int order, double x), (order, x)) FORWARD(int, ilogb, (double x), (x))
                                FORWARD(long long, llround, (double x), (x))
                                    FORWARD(long double, frexpl, (long double x, int* exponent), (x, exponent))
                                        FORWARD(long double, ldexpl, (long double x, int exponent), (x, exponent))
                                            FORWARD(long double, powl, (long double x, long double y), (x, y))
                                                FORWARD(long double, roundl, (long double x), (x))
                                                    FORWARD(int, ilogbl, (long double x), (x))
                                                        FORWARD(int, fegetround, (), ())
                                                            FORWARD(int, fesetround, (int mode), (mode))
