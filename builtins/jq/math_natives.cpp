#include <algorithm>
#include <cmath>

#include "builtins/jq/natives.h"
#include "builtins/jq/number.h"

namespace fuelsh::jq {
namespace {

constexpr int64_t kMathPrice = 2 * price::kAllocation;
// The C library takes a step for each bit between the exponents.
constexpr int64_t kRemainderPrice = 25 * kMathPrice;

Json number_required(const Json& value) { return type_error(value, "number required"); }

template <double (*Compute)(double), int64_t Price = kMathPrice>
Json unary(Invocation& call) {
  charge(Price);
  return call.input.is_number() ? Json(Compute(call.input.number())) : number_required(call.input);
}

template <double (*Compute)(double, double), int64_t Price = kMathPrice>
Json binary(Invocation& call) {
  charge(Price);
  if (!call.a.is_number()) return number_required(call.a);
  return call.b.is_number() ? Json(Compute(call.a.number(), call.b.number())) : number_required(call.b);
}

Json multiply_and_add(Invocation& call) {
  for (const Json* operand : {&call.a, &call.b, &call.c}) {
    if (!operand->is_number()) return number_required(*operand);
  }
  return Json(std::fma(call.a.number(), call.b.number(), call.c.number()));
}

// For a function that gives its second result through a pointer.
template <class Second, double (*Compute)(double, Second*)>
Json pair(Invocation& call) {
  if (!call.input.is_number()) return number_required(call.input);
  Second second{};
  const double first = Compute(call.input.number(), &second);
  return Json::array_of({Json(first), Json(static_cast<double>(second))});
}

template <int Class>
Json is_of_class(Invocation& call) {
  return Json::boolean(call.input.is_number() && std::fpclassify(call.input.number()) == Class);
}

int to_int(double number) { return static_cast<int>(std::clamp<int64_t>(to_integer(number), -INT32_MAX, INT32_MAX)); }

double scale(double number, double exponent) { return std::ldexp(number, to_int(exponent)); }

// lgamma itself writes to a global.
double log_gamma(double number) {
  int sign = 0;
  return ::lgamma_r(number, &sign);
}

template <double (*Compute)(int, double)>
double bessel(double order, double number) {
  charge(int64_t{std::abs(to_int(order))} * price::kAllocation);
  return Compute(to_int(order), number);
}

Json absolute(Invocation& call) {
  if (call.input.is_number()) return absolute_number(call.input);
  return call.input.kind() < Kind::Number ? negate(call.input) : call.input;
}

constexpr Native kMathNatives[] = {
    {"_negate", 0, [](Invocation& call) { return negate(call.input); }},
    {"abs", 0, absolute},
    {"infinite", 0, [](Invocation& /*call*/) { return Json(HUGE_VAL); }},
    {"nan", 0, [](Invocation& /*call*/) { return Json(std::nan("")); }},
    {"isinfinite", 0, is_of_class<FP_INFINITE>},
    {"isnan", 0, is_of_class<FP_NAN>},
    {"isnormal", 0, is_of_class<FP_NORMAL>},
    {"floor", 0, unary<::floor, price::kStep>},
    {"ceil", 0, unary<::ceil, price::kStep>},
    {"round", 0, unary<::round, price::kStep>},
    {"trunc", 0, unary<::trunc, price::kStep>},
    {"rint", 0, unary<::rint, price::kStep>},
    {"nearbyint", 0, unary<::nearbyint, price::kStep>},
    {"fabs", 0, unary<::fabs, price::kStep>},
    {"sqrt", 0, unary<::sqrt, price::kStep>},
    {"cbrt", 0, unary<::cbrt>},
    {"exp", 0, unary<::exp>},
    {"exp2", 0, unary<::exp2>},
    {"exp10", 0, unary<::exp10>},
    {"expm1", 0, unary<::expm1>},
    {"log", 0, unary<::log>},
    {"log2", 0, unary<::log2>},
    {"log10", 0, unary<::log10>},
    {"log1p", 0, unary<::log1p>},
    {"logb", 0, unary<::logb>},
    {"significand", 0, unary<::significand>},
    {"sin", 0, unary<::sin>},
    {"cos", 0, unary<::cos>},
    {"tan", 0, unary<::tan>},
    {"asin", 0, unary<::asin>},
    {"acos", 0, unary<::acos>},
    {"atan", 0, unary<::atan>},
    {"sinh", 0, unary<::sinh>},
    {"cosh", 0, unary<::cosh>},
    {"tanh", 0, unary<::tanh>},
    {"asinh", 0, unary<::asinh>},
    {"acosh", 0, unary<::acosh>},
    {"atanh", 0, unary<::atanh>},
    {"erf", 0, unary<::erf>},
    {"erfc", 0, unary<::erfc>},
    {"tgamma", 0, unary<::tgamma>},
    {"j0", 0, unary<::j0>},
    {"j1", 0, unary<::j1>},
    {"y0", 0, unary<::y0>},
    {"y1", 0, unary<::y1>},
    {"pow", 2, binary<::pow>},
    {"atan2", 2, binary<::atan2>},
    {"hypot", 2, binary<::hypot>},
    {"copysign", 2, binary<::copysign>},
    {"fdim", 2, binary<::fdim>},
    {"fmax", 2, binary<::fmax>},
    {"fmin", 2, binary<::fmin>},
    {"nextafter", 2, binary<::nextafter>},
    {"scalb", 2, binary<::scalb>},
    {"fmod", 2, binary<::fmod, kRemainderPrice>},
    {"remainder", 2, binary<::remainder, kRemainderPrice>},
    {"drem", 2, binary<::remainder, kRemainderPrice>},
    {"nexttoward", 2, binary<::nextafter>},
    {"ldexp", 2, binary<scale>},
    {"scalbln", 2, binary<scale>},
    {"gamma", 0, unary<log_gamma>},
    {"lgamma", 0, unary<log_gamma>},
    {"jn", 2, binary<bessel<::jn>>},
    {"yn", 2, binary<bessel<::yn>>},
    {"fma", 3, multiply_and_add},
    {"frexp", 0, pair<int, ::frexp>},
    {"modf", 0, pair<double, ::modf>},
    {"lgamma_r", 0, pair<int, ::lgamma_r>},
};

}  // namespace

std::span<const Native> math_natives() { return kMathNatives; }

}  // namespace fuelsh::jq
