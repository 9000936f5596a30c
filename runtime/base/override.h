#pragma once

#include <utility>

namespace fuelsh {

// Sets a value for as long as it lives, even if a trap cuts that short.
template <class T>
class Override {
 public:
  Override(T& place, T value) : place_(place), outer_(std::exchange(place, std::move(value))) {}
  ~Override() { place_ = std::move(outer_); }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;

 private:
  T& place_;
  T outer_;
};

}  // namespace fuelsh
