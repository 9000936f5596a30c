// A guest's memory. It never moves or shrinks, so what has been checked stays valid.
#pragma once

#include <span>

#include "runtime/base/ref.h"
#include "wasi/address_space.h"
#include "wasi/pack.h"
#include "wasi/shared_mappings.h"

namespace fuelsh::wasi {

// Thrown when a guest hands over an address outside its memory. It ends that program.
struct BadAddress {};
[[noreturn]] void bad_address();

class LinearMemory : public Counted {
 public:
  static constexpr uint64_t kPage = 65536;

  LinearMemory(const Pack& pack, const FuelshMemory& start);
  // For a fork.
  LinearMemory(LinearMemory& parent, std::in_place_t /*tag*/);

  // The pages before, or -1 for a size that no machine would grant. Past the sandbox's limit, it traps.
  int64_t grow(uint64_t pages);
  char* data() const { return space_.begin(); }
  uint64_t size() const { return size_; }

  std::span<char> bytes(uint64_t address, uint64_t count) const {
    if (count > size_ || address > size_ - count) bad_address();
    return {data() + address, static_cast<size_t>(count)};
  }
  // Up to a NUL.
  std::string_view text(uint64_t address) const;

 private:
  LinearMemory(uint64_t pages, uint64_t most_pages);

  uint64_t most_pages_;
  uint64_t size_;
  MemoryHold hold_;
  AddressSpace space_;

 public:
  SharedMappings mappings;  // last, since its end reads the memory
};

}  // namespace fuelsh::wasi
