// What `ulimit` has set, by its option letters. It lasts for one run.
#pragma once

#include <optional>

#include "runtime/base/map.h"
#include "runtime/base/ref.h"

namespace fuelsh {

struct ResourceLimit {
  static constexpr int64_t kNone = INT64_MAX;

  int64_t soft = kNone;
  int64_t hard = kNone;
};

class ResourceLimits {
 public:
  std::optional<ResourceLimit> find(char letter) const {
    if (limits_.get() == nullptr) return std::nullopt;
    const auto found = limits_.get()->find(letter);
    return found != limits_.get()->end() ? std::optional(found->second) : std::nullopt;
  }
  void set(char letter, ResourceLimit limit) {
    Map<char, ResourceLimit>& limits = limits_.edit();
    limits[letter] = limit;
    owe(price::kAllocation * std::ssize(limits));
  }

 private:
  Cow<Map<char, ResourceLimit>> limits_;
};

}  // namespace fuelsh
