// Scripts compare these digit for digit with GNU bc's, whose last digits are not always the true ones. So each series
// is summed at the working scale that gives the same truncation.
#include "builtins/math/bc/library.h"

#include <algorithm>

namespace fuelsh::bc {
namespace {

constexpr std::string_view kArctangentOfOne = ".785398163397448309615660845819875721049292349843776455243736";
constexpr std::string_view kArctangentOfFifth = ".197395559849880758370049765194790293447585103787852101517688";

Number magnitude(const Number& x) { return x.is_negative() ? -x : x; }
Number negated_if(bool negate, Number x) { return negate ? -std::move(x) : std::move(x); }

// Adds term(1), term(2) and so on, until one vanishes.
Number sum_series(Number sum, auto term) {
  for (int64_t k = 1;; ++k) {
    const Number next = term(k);
    if (next.is_zero()) return sum;
    sum += next;
  }
}

// x + x * ratio / 3 + x * ratio^2 / 5...
Number odd_series(Number x, const Number& ratio, Scale scale) {
  return sum_series(x, [&](int64_t k) { return (x = x.times(ratio, scale)).over(2 * k + 1, scale); });
}

Number exponential(const Number& argument, Scale scale) {
  Number x = magnitude(argument);
  const Scale working = 6 + scale + std::min<Scale>(x.times(44, 0).whole().value_or(INT64_MAX) / 100, INT32_MAX);
  int64_t halvings = 0;
  for (; x > 1; ++halvings) x = x.over(2, x.scale() + 1);
  Number power = x;
  Number factorial = 1;
  Number sum = sum_series(x + 1, [&](int64_t k) {
    factorial = factorial.times(k + 1, 0);
    return (power = power.times(x, working)).over(factorial, working);
  });
  for (; halvings > 0; --halvings) sum = sum.times(sum, working);
  return argument.is_negative() ? Number(1).over(sum, scale) : sum.at_scale(scale);
}

Number logarithm(const Number& argument, Scale scale) {
  if (argument <= 0) return (1 - Number(10).power(scale, 0)).at_scale(scale);
  const Scale working = scale + 6;
  Number x = argument;
  int64_t factor = 2;
  for (const Number half(Natural(5), 1); x >= 2 || x <= half; factor *= 2) x = x.square_root(working);
  const Number y = (x - 1).over(x + 1, working);
  return odd_series(y, y.times(y, working), working).times(factor, working).at_scale(scale);
}

Number arctangent(const Number& argument, Scale scale) {
  const Number fifth(Natural(2), 1);
  Number x = magnitude(argument);
  Number angle;
  if (scale < std::ssize(kArctangentOfOne) && (x == 1 || x == fifth)) {
    angle = Number::parse(x == 1 ? kArctangentOfOne : kArctangentOfFifth);
  } else {
    const Scale working = scale + 3;
    const Number step = x > fifth ? arctangent(fifth, scale + 5) : 0;
    for (; x > fifth; angle += step) x = (x - fifth).over(x.times(fifth, working) + 1, working);
    angle += odd_series(x, -x.times(x, working), working);
  }
  return negated_if(argument.is_negative(), angle.at_scale(scale));
}

Number sine(const Number& argument, Scale scale) {
  const Number eighth_turn = arctangent(1, scale * 11 / 10 + 2);
  Number x = magnitude(argument);
  const Number half_turns = (x.over(eighth_turn, 0) + 2).over(4, 0);
  x = negated_if(!half_turns.modulo(2, 0).is_zero(), x - half_turns.times(4, 0).times(eighth_turn, 0));
  const Scale working = scale + 2;
  const Number ratio = -x.times(x, working);
  const Number sum =
      sum_series(x, [&](int64_t k) { return x = x.times(ratio.over((2 * k + 1) * 2 * k, working), working); });
  return negated_if(argument.is_negative(), sum.at_scale(scale));
}

Number cosine(const Number& x, Scale scale) {
  const Scale working = scale * 12 / 10;
  return sine(x + arctangent(1, working).times(2, working), working).at_scale(scale);
}

Number bessel(std::span<const Number> arguments, Scale scale) {
  const Number& x = arguments[1];
  const int64_t order = magnitude(arguments[0]).whole().value_or(INT64_MAX);
  Number factorial = 1;
  for (int64_t i = 2; i <= order; ++i) factorial = factorial.times(i, 0);
  Scale working = scale * 3 / 2;
  const Number factor = x.power(order, working).over(Number(2).power(order, 0), working).over(factorial, working);
  const Number ratio = -x.times(x, working).over(4, working);
  working += factor.length() - factor.scale();
  Number term = 1;
  const Number sum = sum_series(
      1, [&](int64_t k) { return term = term.times(ratio, working).over(k, working).over(order + k, working); });
  return negated_if(arguments[0].is_negative() && order % 2 == 1, factor.times(sum, scale).at_scale(scale));
}

template <auto Function>
Number of_one(std::span<const Number> arguments, Scale scale) {
  return Function(arguments[0], scale);
}

constexpr LibraryFunction kLibrary[] = {
    {"a", 1, of_one<arctangent>}, {"c", 1, of_one<cosine>}, {"e", 1, of_one<exponential>}, {"j", 2, bessel},
    {"l", 1, of_one<logarithm>},  {"s", 1, of_one<sine>},
};

}  // namespace

std::span<const LibraryFunction> math_library() { return kLibrary; }

}  // namespace fuelsh::bc
