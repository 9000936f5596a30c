// The patterns that options such as --exclude gather. There may be thousands, so each try is paid for.
#pragma once

#include <algorithm>

#include "runtime/expand/pattern.h"

namespace fuelsh {

class GlobList {
 public:
  void add(std::string_view glob, PatternOptions options = {}) {
    charge(4 * price::kAllocation);
    patterns_.push_back(make<Pattern>(glob, options));
  }
  bool empty() const { return patterns_.empty(); }

  bool matches(std::string_view text) const {
    return std::ranges::any_of(patterns_, [&](const Ref<Pattern>& pattern) {
      charge(price::kItem);
      return pattern->matches(text);
    });
  }

 private:
  Vector<Ref<Pattern>> patterns_;
};

}  // namespace fuelsh
