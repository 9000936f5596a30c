#include "runtime/state/names.h"

#include <bit>

#include "runtime/base/freezer.h"
#include "runtime/base/sort.h"

namespace fuelsh {
namespace {

// Which names are known, and which were found lately, must not show in the bill. Only a very long name, or names made
// to collide, cost more than this.
constexpr int64_t kLookupAllowance = 256;

}  // namespace

Names::Names(const Registry& registry) {
#define KNOWN(name, spelling) intern(spelling);
#include "runtime/state/known.def"
  for (const Builtin* builtin : registry.builtins) {
    const Slot slot = intern(builtin->name);
    table_.edit().entries[slot].builtin = builtin;
  }
}

std::optional<Slot> Names::find(std::string_view name) const {
  Slot& recent =
      recent_[name.empty() ? 0 : (name.size() * 5 + static_cast<size_t>(name.front() * 3 + name.back())) % kRecent];
  if (name.size() <= Value::kInlineCapacity && recent < size() && (*this)[recent].name.identical(Value(name)))
    return recent;
  const Prepaid prepaid(kLookupAllowance);
  const Slot* found = find_own(name);
  if (found == nullptr && shared_ != nullptr) found = shared_->find_own(name);
  return found != nullptr ? std::optional(recent = *found) : std::nullopt;
}

Slot Names::intern(std::string_view name) {
  if (const std::optional<Slot> known = find(name)) return *known;
  const Prepaid prepaid;
  Table& table = table_.edit();
  entries_ = table.entries.data();
  table.entries.push_back({Value(name)});
  entries_ = table.entries.data();
  ++count_;
  return table.slots[name] = size() - 1;
}

void Names::sort(Vector<Slot>& slots) const {
  // By their number and not by the comparisons, which depend on the order in which the names got their slots.
  const auto rounds = static_cast<size_t>(std::bit_width(slots.size()));
  for (const Slot slot : slots) {
    owe(price::kItem * static_cast<int64_t>(rounds));
    owe_bytes((*this)[slot].name.view().size() * rounds, price::kCopy);
  }
  merge_sort(slots, [&](Slot a, Slot b) { return (*this)[a].name.view() < (*this)[b].name.view(); });
}

void Names::freeze(Freezer& freezer) const {
  table_.freeze(freezer, [&](const Table& table) {
    for (const Entry& entry : table.entries) freezer.freeze(entry.name);
    for (const auto& entry : table.slots) freezer.freeze(entry.key);
  });
}

}  // namespace fuelsh
