// libFuzzer's entry, for the target that FUELSH_FUZZ_TARGET names.
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "tests/fuzz/targets.h"

namespace {

const fuelsh::fuzz::Target& chosen_target() {
  const char* name = std::getenv("FUELSH_FUZZ_TARGET");
  for (const fuelsh::fuzz::Target& target : fuelsh::fuzz::targets()) {
    if (name != nullptr && target.name == name) return target;
  }
  throw std::invalid_argument("FUELSH_FUZZ_TARGET must name a folder of tests/fuzz/kept");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const fuelsh::fuzz::Target& target = chosen_target();
  target.run(std::string(data, data + size));
  return 0;
}
