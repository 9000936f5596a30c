#include "wasi/linear_memory.h"

#include <algorithm>
#include <cstring>

namespace fuelsh::wasi {
namespace {

constexpr uint64_t kMostPages = (uint64_t{64} << 30) / LinearMemory::kPage;

// Addresses are set aside for all that the limit could allow.
size_t room_for(uint64_t most_pages) {
  const uint64_t limit = current_meter->memory_held() + current_meter->memory_room();
  return (std::min(most_pages, limit / LinearMemory::kPage) + 1) * LinearMemory::kPage + FUELSH_MEMORY_SLACK;
}

}  // namespace

void bad_address() {
  owe(price::kUnwind);
  throw BadAddress{};
}

LinearMemory::LinearMemory(uint64_t pages, uint64_t most_pages)
    : most_pages_(std::min(most_pages, kMostPages)),
      size_(std::min(pages, kMostPages) * kPage),
      hold_(size_ + FUELSH_MEMORY_SLACK),
      space_(room_for(most_pages_), AddressSpace::Use::Memory) {
  charge_bytes(size_, price::kFreshMemory);
  space_.open_up_to(size_ + FUELSH_MEMORY_SLACK);
}

LinearMemory::LinearMemory(const Pack& pack, const FuelshMemory& start)
    : LinearMemory(start.pages, pack.code().most_pages) {
  if (start.address + start.size > size_ || !pack.map(start, data() + start.address)) host_is_short();
}

LinearMemory::LinearMemory(LinearMemory& parent, std::in_place_t /*tag*/)
    : LinearMemory(parent.size_ / kPage, parent.most_pages_) {
  charge_bytes(size_, price::kGrowth);
  std::memcpy(data(), parent.data(), size_);
  mappings.inherit(parent.mappings, data() - parent.data());
}

int64_t LinearMemory::grow(uint64_t pages) {
  if (pages > most_pages_ - size_ / kPage) return -1;
  hold_.add(pages * kPage);
  if (size_ + pages * kPage + FUELSH_MEMORY_SLACK > space_.size()) trap(TrapKind::Memory);
  owe(price::kHostCall);
  owe_bytes(pages * kPage, price::kGrowth);
  space_.open_up_to(size_ + pages * kPage + FUELSH_MEMORY_SLACK);
  return static_cast<int64_t>(std::exchange(size_, size_ + pages * kPage) / kPage);
}

std::string_view LinearMemory::text(uint64_t address) const {
  const char* start = bytes(address, 1).data();
  const auto* end = static_cast<const char*>(std::memchr(start, 0, size_ - address));
  if (end == nullptr) bad_address();
  owe_bytes(static_cast<size_t>(end - start), price::kScan);
  return {start, end};
}

}  // namespace fuelsh::wasi
