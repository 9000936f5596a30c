#include "wasi/address_space.h"

#include <sys/mman.h>

#include "runtime/base/meter.h"

namespace fuelsh::wasi {

// MAP_GROWSDOWN keeps a stack, which is mostly never touched, out of a confined worker's RLIMIT_DATA.
AddressSpace::AddressSpace(size_t size, Use use)
    : begin_(static_cast<char*>(mmap(
          nullptr, size, use == Use::Stack ? PROT_READ | PROT_WRITE : PROT_NONE,
          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (use == Use::Stack ? MAP_STACK | MAP_GROWSDOWN : 0), -1, 0))),
      size_(size) {
  if (begin_ == MAP_FAILED) host_is_short();
  // One touched byte would take 2 MiB.
  madvise(begin_, size, MADV_NOHUGEPAGE);
}

void AddressSpace::open_up_to(size_t size) {
  if (mprotect(begin_ + open_, size - open_, PROT_READ | PROT_WRITE) != 0) host_is_short();
  open_ = size;
}

AddressSpace::~AddressSpace() { munmap(begin_, size_); }

}  // namespace fuelsh::wasi
