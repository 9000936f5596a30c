// A paused loop uses under half of its stack's one page. Among many runs, those bytes wait in the heap instead.
#pragma once

#include <vector>

#include "runtime/base/fiber.h"

namespace fuelsh {

class StowedStack {
 public:
  // Gives back the page that the context was left in. Nothing may read or run its stack until `put_back`.
  void stow(const Context& context);
  void put_back();

 private:
  char* place_ = nullptr;
  std::vector<char> bytes_;
};

}  // namespace fuelsh
