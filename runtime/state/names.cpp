#include "runtime/state/names.h"

namespace fuelsh {

Names::Names(const Registry& registry) {
#define KNOWN(name, spelling) intern(spelling);
#include "runtime/state/known.def"
  for (const Builtin* builtin : registry.builtins) entries_[intern(builtin->name)].builtin = builtin;
}

std::optional<Slot> Names::find(std::string_view name) const {
  if (name.empty()) return slots_.find(name) != nullptr ? std::optional(*slots_.find(name)) : std::nullopt;
  Slot& recent = recent_[(name.size() * 5 + static_cast<size_t>(name.front() * 3 + name.back())) % kRecent];
  if (name.size() <= Value::kInlineCapacity && recent < size() && (*this)[recent].name.identical(Value(name)))
    return recent;
  const Slot* found = slots_.find(name);
  if (found == nullptr && shared_ != nullptr) found = shared_->slots_.find(name);
  return found != nullptr ? std::optional(recent = *found) : std::nullopt;
}

Slot Names::intern(std::string_view name) {
  if (const std::optional<Slot> known = find(name)) return *known;
  entries_.push_back({Value(name)});
  return slots_[name] = size() - 1;
}

void Names::freeze() const {
  for (const Entry& entry : entries_) entry.name.freeze();
}

}  // namespace fuelsh
