#pragma once

#include <cstdint>

namespace fuelsh {

inline constexpr int kFuelVersion = 2;

// A price by size, which cannot be mistaken for a price per event.
struct Rate {
  static constexpr int kShift = 6;
  int64_t per_64_bytes;
};

namespace price {
#define PRICE(name, fuel, meaning) inline constexpr int64_t k##name = fuel;
#define RATE(name, fuel, meaning) inline constexpr Rate k##name{fuel};
#include "runtime/base/prices.def"
}  // namespace price

}  // namespace fuelsh
