// liblzma has a constructor that asks the processor what it can do, which in a virtual machine is a fiftieth of a short
// script's time. start_sections.ld sets that constructor aside, and the linker's --wrap runs it here instead.
#include <cstddef>
#include <cstdint>

extern "C" {

extern void (*const fuelsh_late_start[])();
extern void (*const fuelsh_late_end[])();

uint64_t __real_lzma_crc64(const uint8_t* bytes, size_t size, uint64_t crc);

uint64_t __wrap_lzma_crc64(const uint8_t* bytes, size_t size, uint64_t crc) {
  [[maybe_unused]] static const bool constructed = [] {
    for (const auto* construct = fuelsh_late_start; construct < fuelsh_late_end; ++construct) (*construct)();
    return true;
  }();
  return __real_lzma_crc64(bytes, size, crc);
}
}
