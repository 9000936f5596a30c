#include "runtime/process/registry.h"

#include <memory>

namespace fuelsh {

const Utility* Registry::find_utility(std::string_view name) const {
  const Index* index = index_.load(std::memory_order_acquire);
  const Utility* const* found = (index != nullptr ? *index : make_index()).by_name.find(name);
  return found != nullptr ? *found : nullptr;
}

[[gnu::noinline]] const Registry::Index& Registry::make_index() const {
  const Unmetered unmetered;
  auto made = std::make_unique<Index>();
  for (const Listing& listing : utilities) made->by_name[listing.utility->name] = listing.utility;
  const Index* first = nullptr;
  return index_.compare_exchange_strong(first, made.get(), std::memory_order_acq_rel) ? *made.release() : *first;
}

}  // namespace fuelsh
