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

  static constexpr Slot kUnknown = UINT32_MAX;

  Slot intern(std::string_view name) {
    const Slot known = slot_of(name);
    return known != kUnknown ? known : add(name);
  }
  std::optional<Slot> find(std::string_view name) const {
    const Slot known = slot_of(name);
    return known != kUnknown ? std::optional(known) : std::nullopt;
  }
  // The same, and quicker, for a name that is a value already.
  std::optional<Slot> find(Value& name) const {
    const Slot known = name.tag() <= Value::kInlineCapacity ? find_short(name) : slot_of(name.str());
    return known != kUnknown ? std::optional(known) : std::nullopt;
  }
  // Whether the table has outgrown the processor's nearest cache, so that `expect` is worth calling.
  bool is_large() const { return count_ > 2048; }
  // Says that this name will soon be looked for.
  void expect(std::string_view name) const;
  // For short text. It may give kUnknown.
  Slot find_short(const Value& name) const;
  Slot size() const { return first_ + count_; }
  // Lasts until the next intern().
  const Entry& operator[](Slot slot) const { return slot < first_ ? shared_entries_[slot] : entries_[slot - first_]; }
  // Puts slots in the order of their names.
  void sort(Vector<Slot>& slots) const;
  void freeze(Freezer& freezer) const;

 private:
  struct Bucket {
    uint32_t hash = 0;
    uint32_t position = 0;  // in the entries, from 1
  };
  struct Table {
    Vector<Entry> entries;
    Vector<Bucket> buckets;  // a power of two, and at most half full
  };

  template <class Matches>
  Slot search(uint32_t hash, Matches matches) const;
  template <class Matches>
  Slot search_own(uint32_t hash, Matches matches) const;
  Slot find_long(std::string_view name) const;
  Slot slot_of(std::string_view name) const;
  Slot add(std::string_view name);

  const Names* shared_ = nullptr;
  const Entry* shared_entries_ = nullptr;
  const Entry* entries_ = nullptr;  // the table's
  const Bucket* buckets_ = nullptr;
  uint32_t bucket_mask_ = 0;
  Slot first_ = 0;
  Slot count_ = 0;
  Cow<Table> table_;
};

}  // namespace fuelsh
