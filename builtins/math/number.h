// Signed decimal fractions of any size, under bc's rules: a result is cut, never rounded, to its scale.
#pragma once

#include "builtins/math/natural.h"

namespace fuelsh {

// A count of digits after the point.
using Scale = int64_t;

class Number {
 public:
  Number() = default;
  Number(int64_t value)
      : units_(value < 0 ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value)), negative_(value < 0) {}
  Number(Natural units, Scale scale, bool negative = false)
      : units_(std::move(units)), scale_(scale), negative_(negative && !units_.is_zero()) {}
  // An optional minus, then digits up to Z with at most one point. As in bc, a lone digit has its own value in any
  // base, and among others one too large counts as the base's largest.
  static Number parse(std::string_view text, uint32_t base = 10);

  bool is_zero() const { return units_.is_zero(); }
  bool is_negative() const { return negative_; }
  Scale scale() const { return scale_; }
  int64_t length() const;
  size_t bytes() const { return units_.bytes(); }
  // The whole part; nothing if it is huge.
  std::optional<int64_t> whole() const;
  String text(uint32_t base = 10) const;

  std::strong_ordering operator<=>(const Number& other) const;
  bool operator==(const Number& other) const { return (*this <=> other) == 0; }
  Number operator-() const& { return -Number(*this); }
  Number operator-() && { return {std::move(units_), scale_, !negative_}; }
  Number& operator+=(const Number& other) { return add(other, other.negative_); }
  Number& operator-=(const Number& other) { return add(other, !other.negative_); }
  friend Number operator+(Number a, const Number& b) { return std::move(a += b); }
  friend Number operator-(Number a, const Number& b) { return std::move(a -= b); }

  // `scale` is bc's variable of that name. No divisor is zero.
  Number at_scale(Scale scale) const;
  Number times(const Number& other, Scale scale) const;
  Number over(const Number& divisor, Scale scale) const;
  Number modulo(const Number& divisor, Scale scale) const;
  Number power(int64_t exponent, Scale scale) const;
  Number square_root(Scale scale) const;

 private:
  Natural units_at(Scale scale) const;
  Number& add(const Number& other, bool negative);

  Natural units_;  // of 10^-scale
  Scale scale_ = 0;
  bool negative_ = false;
};

}  // namespace fuelsh
