#include "runtime/state/traps.h"

#include "runtime/base/freezer.h"

namespace fuelsh {

const Value* Traps::find(int condition) const {
  if (actions_.get() == nullptr) return nullptr;
  const auto found = actions_.get()->find(condition);
  return found != actions_.get()->end() ? &found->second : nullptr;
}

void Traps::set(int condition, Value action) {
  Actions& actions = actions_.edit();
  owe(price::kAllocation * static_cast<int64_t>(actions.size() + 1));
  if (std::exchange(are_parents_, false))
    std::erase_if(actions, [&](const auto& entry) { return !entry.second.is_empty_text() && !is_active(entry.first); });
  deactivate(trap_bit(condition));
  if (!action.is_unset() && !action.is_empty_text()) activate(trap_bit(condition));
  if (action.is_unset()) actions.erase(condition);
  else actions[condition] = std::move(action);
}

void Traps::fix_as_ignored(uint64_t signals) {
  fixed_ = signals;
  for (int signal = 1; signal < kSignalCount && signals != 0; ++signal) {
    if (is_fixed(signal)) set(signal, Value());
  }
}

void Traps::freeze(Freezer& freezer) const {
  actions_.freeze(freezer, [&](const Actions& actions) {
    for (const auto& [condition, action] : actions) freezer.freeze(action);
  });
}

}  // namespace fuelsh
