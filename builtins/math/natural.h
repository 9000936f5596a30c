// Whole numbers of any size, in decimal limbs so that printing and scaling by ten are linear. Each operation pays as it
// goes, and so can be paused or stopped.
#pragma once

#include <compare>
#include <optional>

#include "runtime/base/memory.h"

namespace fuelsh {

class Natural {
 public:
  Natural() = default;
  explicit Natural(uint64_t value);
  static Natural parse(std::string_view digits);

  bool is_zero() const { return limbs_.empty(); }
  // 0 for zero.
  size_t digit_count() const;
  size_t bytes() const { return limbs_.size() * sizeof(Limb); }
  // Nothing from 10^18 on.
  std::optional<int64_t> small() const;
  // Empty for zero.
  String digits() const;

  std::strong_ordering operator<=>(const Natural& other) const;
  Natural& operator+=(const Natural& other);
  // `other` is not the greater.
  Natural& operator-=(const Natural& other);
  Natural operator*(const Natural& other) const;
  // Rounds down. The divisor is not zero.
  Natural operator/(const Natural& divisor) const;
  Natural square_root() const;

  void multiply_add(uint32_t factor, uint32_t addend);
  // Gives the remainder.
  uint32_t divide(uint32_t divisor);
  // Multiplies by 10^places; a negative count drops digits.
  void shift(int64_t places);

 private:
  using Limb = uint32_t;
  static constexpr uint64_t kBase = 1'000'000'000;
  static constexpr size_t kLimbDigits = 9;

  void pay(int64_t steps_per_limb) const { charge(price::kItem + std::ssize(limbs_) * steps_per_limb); }
  void trim();
  Limb take_multiple(const Natural& divisor, size_t position);

  Vector<Limb> limbs_;  // the lowest first, and the last is never 0
};

}  // namespace fuelsh
