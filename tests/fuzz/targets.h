// What `./dev fuzz` feeds. Each target has a folder of inputs under kept/, which the ordinary tests replay.
#pragma once

#include <span>
#include <string>

namespace fuelsh::fuzz {

struct Target {
  std::string_view name;
  // Throws if a promise is broken.
  void (*run)(const std::string& input);
};

std::span<const Target> targets();

}  // namespace fuelsh::fuzz
