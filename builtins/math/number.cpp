#include "builtins/math/number.h"

#include <algorithm>

#include "runtime/base/text.h"

namespace fuelsh {
namespace {

Natural raised(Natural base, uint64_t exponent) {
  Natural result(1);
  for (; exponent > 0; exponent >>= 1) {
    charge(price::kItem);
    if ((exponent & 1) != 0) result = result * base;
    if (exponent > 1) base = base * base;
  }
  return result;
}

// Above base 16 a digit is a space and a decimal number.
void append_digit(String& out, uint32_t digit, uint32_t base, bool spaced) {
  if (base <= 16) return out.push_back("0123456789ABCDEF"[digit]);
  const Decimal decimal(digit);
  if (spaced) out += ' ';
  out.append(Decimal(base - 1).view().size() - decimal.view().size(), '0').append(decimal.view());
}

}  // namespace

Number Number::parse(std::string_view text, uint32_t base) {
  charge(price::kAllocation + current_meter->fuel_for(text.size(), price::kHeavy));
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const auto value_of = [](char c) { return static_cast<uint32_t>(is_digit(c) ? c - '0' : c - 'A' + 10); };
  const size_t point = std::min(text.find('.'), text.size());
  const std::string_view fraction = text.substr(std::min(point + 1, text.size()));
  if (point == 1 && fraction.empty()) return {Natural(value_of(text[0])), 0, negative};
  String digits = String(text.substr(0, point)).append(fraction);
  const Scale scale = std::ssize(fraction);
  if (base == 10) {
    for (char& c : digits) c = std::min(c, '9');
    return {Natural::parse(digits), scale, negative};
  }
  Natural units;
  for (const char c : digits) units.multiply_add(base, std::min(value_of(c), base - 1));
  return Number(std::move(units), 0, negative).over({raised(Natural(base), fraction.size()), 0}, scale);
}

Natural Number::units_at(Scale scale) const {
  charge(price::kItem + current_meter->fuel_for(bytes(), price::kCopy));
  Natural units = units_;
  units.shift(scale - scale_);
  return units;
}

Number Number::at_scale(Scale scale) const { return {units_at(scale), scale, negative_}; }

int64_t Number::length() const { return std::max<int64_t>({static_cast<int64_t>(units_.digit_count()), scale_, 1}); }

std::optional<int64_t> Number::whole() const {
  const std::optional<int64_t> size = scale_ == 0 ? units_.small() : units_at(0).small();
  return size && negative_ ? -*size : size;
}

String Number::text(uint32_t base) const {
  if (is_zero()) return "0";
  String out = negative_ ? "-" : "";
  const auto places = static_cast<size_t>(scale_);
  charge_bytes(places, price::kScan);
  if (base == 10) {
    const String digits = units_.digits();
    out.append(places - std::min(places, digits.size()), '0').append(digits);
    if (places > 0) out.insert(out.size() - places, 1, '.');
    return out;
  }
  Natural whole = units_at(0);
  Number fraction = Number(units_, scale_) - Number(whole, 0);
  Vector<uint32_t> digits;
  while (!whole.is_zero()) digits.push_back(whole.divide(base));
  for (size_t i = digits.size(); i-- > 0;) append_digit(out, digits[i], base, true);
  if (places > 0) out += '.';
  for (Natural precision(1); precision.digit_count() <= places; precision.multiply_add(base, 0)) {
    fraction.units_.multiply_add(base, 0);
    const int64_t digit = fraction.whole().value_or(0);
    fraction -= digit;
    append_digit(out, static_cast<uint32_t>(digit), base, !out.ends_with('.'));
  }
  return out;
}

std::strong_ordering Number::operator<=>(const Number& other) const {
  if (negative_ != other.negative_) return other.negative_ <=> negative_;
  const std::strong_ordering order = scale_ == other.scale_  ? units_ <=> other.units_
                                     : scale_ < other.scale_ ? units_at(other.scale_) <=> other.units_
                                                             : units_ <=> other.units_at(scale_);
  return negative_ ? 0 <=> order : order;
}

Number& Number::add(const Number& other, bool negative) {
  if (scale_ < other.scale_) units_.shift(other.scale_ - std::exchange(scale_, other.scale_));
  Natural aligned;
  const Natural& addend = other.scale_ < scale_ ? aligned = other.units_at(scale_) : other.units_;
  if (negative_ == negative) {
    units_ += addend;
  } else if (units_ >= addend) {
    units_ -= addend;
  } else {
    units_ = std::move(Natural(addend) -= units_);
    negative_ = negative;
  }
  negative_ &= !is_zero();
  return *this;
}

Number Number::times(const Number& other, Scale scale) const {
  const Scale exact = scale_ + other.scale_;
  const Scale kept = std::min(exact, std::max({scale, scale_, other.scale_}));
  Natural product = units_ * other.units_;
  product.shift(kept - exact);
  return {std::move(product), kept, negative_ != other.negative_};
}

Number Number::over(const Number& divisor, Scale scale) const {
  return {units_at(scale + divisor.scale_) / divisor.units_, scale, negative_ != divisor.negative_};
}

Number Number::modulo(const Number& divisor, Scale scale) const {
  return *this - over(divisor, scale).times(divisor, scale + divisor.scale_);
}

Number Number::power(int64_t exponent, Scale scale) const {
  const int64_t count = exponent < 0 ? -exponent : exponent;
  // No memory holds a number of more places than this.
  const auto places = static_cast<Scale>(std::min<__int128_t>(static_cast<__int128_t>(scale_) * count, Scale{1} << 56));
  const Number exact(raised(units_, static_cast<uint64_t>(count)), places, negative_ && count % 2 == 1);
  return exponent < 0 ? Number(1).over(exact, scale) : exact.at_scale(std::min(places, std::max(scale, scale_)));
}

Number Number::square_root(Scale scale) const {
  if (is_zero() || *this == 1) return at_scale(0);
  scale = std::max(scale, scale_);
  return {units_at(2 * scale).square_root(), scale};
}

}  // namespace fuelsh
