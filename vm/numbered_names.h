// The slots of names that are a stem and a number, by that number.
//
// A script without arrays keeps its data in _1, _2 and so on, and reads it with $((_$i)). This saves spelling and
// hashing each such name.
#pragma once

#include "runtime/state/names.h"

namespace fuelsh {

class NumberedNames {
 public:
  struct Entry {
    Slot slot : 28 = 0;
    uint32_t length : 4 = 0;  // of the stem and the digits; 0 until it has been noted
  };

  Entry find(const Value& stem, uint64_t number) const {
    for (const Family& family : families_) {
      if (family.stem.identical(stem))
        return number < family.entries.size() ? family.entries[static_cast<size_t>(number)] : Entry();
    }
    return {};
  }

  // `text` is short. It is not noted if it would leave the table mostly empty.
  void note(const Value& stem, uint64_t number, const Value& text, const Names& names) {
    const std::optional<Slot> slot = names.find(trim_space(text.view()));
    if (!slot || *slot > kLastSlot || number / 2 > names.size()) return;
    auto family = std::ranges::find_if(families_, [&](const Family& each) { return each.stem.identical(stem); });
    if (family == families_.end() && families_.size() == kMostFamilies) return;
    if (family == families_.end()) family = families_.insert(family, {stem});
    const auto index = static_cast<size_t>(number);
    if (index >= family->entries.size()) family->entries.resize(index + 1);
    family->entries[index] = {*slot & kLastSlot, text.tag() & 15U};
  }

 private:
  static constexpr Slot kLastSlot = (1 << 28) - 1;
  static constexpr size_t kMostFamilies = 8;

  struct Family {
    Value stem;
    Growable<Entry> entries;
  };

  Vector<Family> families_;
};

}  // namespace fuelsh
