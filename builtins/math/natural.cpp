#include "builtins/math/natural.h"

#include <algorithm>

namespace fuelsh {
namespace {

constexpr uint32_t kPowersOfTen[] = {1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};

}  // namespace

Natural::Natural(uint64_t value) {
  for (; value > 0; value /= kBase) limbs_.push_back(static_cast<Limb>(value % kBase));
}

Natural Natural::parse(std::string_view digits) {
  charge_bytes(digits.size(), price::kByteLoop);
  Natural number;
  while (!digits.empty()) {
    const size_t count = std::min(digits.size(), kLimbDigits);
    Limb limb = 0;
    for (const char c : digits.substr(digits.size() - count)) limb = limb * 10 + static_cast<Limb>(c - '0');
    number.limbs_.push_back(limb);
    digits.remove_suffix(count);
  }
  number.trim();
  return number;
}

void Natural::trim() {
  while (!limbs_.empty() && limbs_.back() == 0) limbs_.pop_back();
}

size_t Natural::digit_count() const {
  if (is_zero()) return 0;
  const auto top = static_cast<size_t>(std::ranges::upper_bound(kPowersOfTen, limbs_.back()) - kPowersOfTen);
  return (limbs_.size() - 1) * kLimbDigits + top;
}

std::optional<int64_t> Natural::small() const {
  if (limbs_.size() > 2) return std::nullopt;
  return is_zero() ? 0 : static_cast<int64_t>(limbs_[0] + (limbs_.size() == 2 ? limbs_[1] * kBase : 0));
}

String Natural::digits() const {
  pay(price::kItem);
  String text(digit_count(), '0');
  for (size_t i = 0; i < limbs_.size(); ++i) {
    size_t at = text.size() - i * kLimbDigits;
    for (Limb limb = limbs_[i]; limb > 0; limb /= 10) text[--at] = static_cast<char>('0' + limb % 10);
  }
  return text;
}

std::strong_ordering Natural::operator<=>(const Natural& other) const {
  if (limbs_.size() != other.limbs_.size()) return limbs_.size() <=> other.limbs_.size();
  owe_bytes(bytes(), price::kScan);
  return std::lexicographical_compare_three_way(limbs_.rbegin(), limbs_.rend(), other.limbs_.rbegin(),
                                                other.limbs_.rend());
}

Natural& Natural::operator+=(const Natural& other) {
  if (limbs_.size() < other.limbs_.size()) limbs_.resize(other.limbs_.size());
  pay(price::kStep);
  Limb carry = 0;
  for (size_t i = 0; i < limbs_.size(); ++i) {
    const Limb sum = limbs_[i] + carry + (i < other.limbs_.size() ? other.limbs_[i] : 0);
    carry = sum >= kBase ? 1 : 0;
    limbs_[i] = static_cast<Limb>(sum - carry * kBase);
  }
  if (carry > 0) limbs_.push_back(carry);
  return *this;
}

Natural& Natural::operator-=(const Natural& other) {
  pay(price::kStep);
  Limb borrow = 0;
  for (size_t i = 0; i < limbs_.size(); ++i) {
    const Limb taken = borrow + (i < other.limbs_.size() ? other.limbs_[i] : 0);
    borrow = limbs_[i] < taken ? 1 : 0;
    limbs_[i] = static_cast<Limb>(limbs_[i] + borrow * kBase - taken);
  }
  trim();
  return *this;
}

// A column at a time: its products add up in 128 bits, and only the sum is divided.
Natural Natural::operator*(const Natural& other) const {
  Natural product;
  if (is_zero() || other.is_zero()) return product;
  const size_t count = limbs_.size() + other.limbs_.size();
  charge(price::kAllocation + static_cast<int64_t>(count) * price::kItem);
  product.limbs_.resize(count);
  __uint128_t sum = 0;
  for (size_t column = 0; column < count; ++column) {
    const size_t first = column < other.limbs_.size() ? 0 : column - other.limbs_.size() + 1;
    const size_t end = std::min(column + 1, limbs_.size());
    charge(static_cast<int64_t>(end - first) / 3 * price::kStep);
    for (size_t i = first; i < end; ++i)
      sum += static_cast<__uint128_t>(uint64_t{limbs_[i]} * other.limbs_[column - i]);
    const __uint128_t carry = sum >> 64 == 0 ? static_cast<uint64_t>(sum) / kBase : sum / kBase;
    product.limbs_[column] = static_cast<Limb>(sum - carry * kBase);
    sum = carry;
  }
  product.trim();
  return product;
}

void Natural::multiply_add(uint32_t factor, uint32_t addend) {
  pay(price::kStep);
  uint64_t carry = addend;
  for (Limb& limb : limbs_) {
    carry += uint64_t{limb} * factor;
    limb = static_cast<Limb>(carry % kBase);
    carry /= kBase;
  }
  for (; carry > 0; carry /= kBase) limbs_.push_back(static_cast<Limb>(carry % kBase));
}

uint32_t Natural::divide(uint32_t divisor) {
  pay(2 * price::kStep);
  uint64_t rest = 0;
  for (size_t i = limbs_.size(); i-- > 0;) {
    rest = rest * kBase + limbs_[i];
    limbs_[i] = static_cast<Limb>(rest / divisor);
    rest %= divisor;
  }
  trim();
  return static_cast<uint32_t>(rest);
}

void Natural::shift(int64_t places) {
  if (is_zero() || places == 0) return;
  const auto distance = static_cast<size_t>(places < 0 ? -places : places);
  const size_t whole = distance / kLimbDigits;
  if (places < 0) {
    limbs_.erase(limbs_.begin(), limbs_.begin() + static_cast<ptrdiff_t>(std::min(whole, limbs_.size())));
    divide(kPowersOfTen[distance % kLimbDigits]);
  } else {
    multiply_add(kPowersOfTen[distance % kLimbDigits], 0);
    charge_bytes(whole * sizeof(Limb), price::kScan);
    limbs_.insert(limbs_.begin(), whole, 0);
  }
}

// One step of Knuth's algorithm D: subtracts as many times divisor * kBase^position as there is room for.
Natural::Limb Natural::take_multiple(const Natural& divisor, size_t position) {
  divisor.pay(price::kStep);
  const Vector<Limb>& by = divisor.limbs_;
  const size_t size = by.size();
  Limb* const window = &limbs_[position];
  const uint64_t top = window[size] * kBase + window[size - 1];
  uint64_t guess = std::min(top / by[size - 1], kBase - 1);
  for (uint64_t rest = top - guess * by[size - 1];
       rest < kBase && guess * by[size - 2] > rest * kBase + window[size - 2]; rest += by[size - 1])
    --guess;
  uint64_t owed = 0;
  for (size_t i = 0; i < size; ++i) {
    const uint64_t taken = owed + guess * by[i] + (kBase - 1 - window[i]);
    owed = taken / kBase;
    window[i] = static_cast<Limb>(kBase - 1 - taken % kBase);
  }
  if (owed <= window[size]) return static_cast<Limb>(guess);
  for (uint64_t i = 0, carry = 0; i < size; ++i, carry /= kBase) {
    carry += window[i] + by[i];
    window[i] = static_cast<Limb>(carry % kBase);
  }
  return static_cast<Limb>(guess - 1);
}

Natural Natural::operator/(const Natural& divisor) const {
  if (limbs_.size() < divisor.limbs_.size()) return {};
  Natural rest = *this;
  if (divisor.limbs_.size() == 1) {
    rest.divide(divisor.limbs_[0]);
    return rest;
  }
  const auto factor = static_cast<uint32_t>(kBase / (divisor.limbs_.back() + 1));
  Natural scaled = divisor;
  scaled.multiply_add(factor, 0);
  rest.multiply_add(factor, 0);
  rest.limbs_.resize(limbs_.size() + 1);
  Natural quotient;
  quotient.limbs_.resize(limbs_.size() - scaled.limbs_.size() + 1);
  for (size_t i = quotient.limbs_.size(); i-- > 0;) quotient.limbs_[i] = rest.take_multiple(scaled, i);
  quotient.trim();
  return quotient;
}

// Newton's method from above, starting at the root of the upper half of the digits. The depth is logarithmic.
Natural Natural::square_root() const {
  if (is_zero()) return {};
  const auto places = static_cast<int64_t>(digit_count() / 4);
  Natural root(32);
  if (places > 0) {
    Natural upper = *this;
    upper.shift(-2 * places);
    root = upper.square_root();
    root.multiply_add(1, 1);
    root.shift(places);
  }
  while (true) {
    Natural next = *this / root;
    (next += root).divide(2);
    if (next >= root) return root;
    root = std::move(next);
  }
}

}  // namespace fuelsh
