// The slots of names that are a stem and a number, by that number.
//
// A script without arrays keeps its data in _1, _2 and so on, and reads it with $((_$i)). This saves spelling and
// hashing each such name.
#pragma once

#include <algorithm>

#include "runtime/state/names.h"

namespace fuelsh {

class NumberedNames {
 public:
  struct Entry {
    Slot slot = 0;
    size_t length = 0;  // of the stem and the digits; 0 until it has been noted
  };

  Entry find(const Value& stem, int64_t number) const {
    for (const Family& family : families_) {
      if (!family.stem.identical(stem) || static_cast<uint64_t>(number) >= family.entries.size()) continue;
      const uint32_t packed = family.entries[static_cast<size_t>(number)];
      return {packed / kLengths, packed % kLengths};
    }
    return {};
  }

  // `text` is short. It is not noted if it would leave the table mostly empty.
  void note(const Value& stem, int64_t number, const Value& text, const Names& names) {
    const std::optional<Slot> slot = names.find(trim_space(text.view()));
    if (!slot || *slot > UINT32_MAX / kLengths || static_cast<uint64_t>(number) / 2 > names.size()) return;
    auto family = std::ranges::find_if(families_, [&](const Family& each) { return each.stem.identical(stem); });
    if (family == families_.end() && families_.size() == kMostFamilies) return;
    if (family == families_.end()) family = families_.insert(family, {stem});
    const auto index = static_cast<size_t>(number);
    if (index >= family->entries.size()) family->entries.resize(index + 1);
    family->entries[index] = *slot * kLengths + text.tag();
  }

 private:
  static constexpr uint32_t kLengths = Value::kInlineCapacity + 1;
  static constexpr size_t kMostFamilies = 8;

  struct Family {
    Value stem;
    Growable<uint32_t> entries;
  };

  Vector<Family> families_;
};

}  // namespace fuelsh
