// Every name of a variable or command is given a slot, which indexes the tables of all the sandbox's shells.
#pragma once

#include <optional>

#include "runtime/process/registry.h"

namespace fuelsh {

using Slot = uint32_t;

namespace slot {
enum : Slot {
#define KNOWN(name, spelling) k##name,
#include "runtime/state/known.def"
  kKnownEnd,
  kWatchedEnd = kIfs,
  kComputedBegin = kUnderscore,
};
}  // namespace slot

// For going through a table of so many slots. It rises in large steps, since the names that code mentions get their
// slots whenever it happens to be linked.
inline constexpr Slot kNamesInOneCharge = 2048;
inline void charge_for_names(Slot slots) { charge(192 + slots / kNamesInOneCharge * kNamesInOneCharge / 2); }

class Names {
 public:
  struct Entry {
    Value name;
    const Builtin* builtin = nullptr;
  };

  // The known variables and the builtins, for all sandboxes to share.
  explicit Names(const Registry& registry);
  // One sandbox's names, after those.
  explicit Names(const Names* shared) : shared_(shared), shared_entries_(shared->entries_), first_(shared->size()) {}

  Slot intern(std::string_view name);
  std::optional<Slot> find(std::string_view name) const;
  Slot size() const { return first_ + count_; }
  // Lasts until the next intern().
  const Entry& operator[](Slot slot) const { return slot < first_ ? shared_entries_[slot] : entries_[slot - first_]; }
  // Puts slots in the order of their names.
  void sort(Vector<Slot>& slots) const;
  void freeze(Freezer& freezer) const;

 private:
  struct Table {
    StringMap<Slot> slots;
    Vector<Entry> entries;
  };
  const Slot* find_own(std::string_view name) const { return count_ > 0 ? table_.get()->slots.find(name) : nullptr; }

  const Names* shared_ = nullptr;
  const Entry* shared_entries_ = nullptr;
  const Entry* entries_ = nullptr;  // the table's
  Slot first_ = 0;
  Slot count_ = 0;
  Cow<Table> table_;
  // `read` and `printf -v` look the same few names up again and again.
  static constexpr size_t kRecent = 32;
  mutable Slot recent_[kRecent] = {};
};

}  // namespace fuelsh
