#include "builtins/files/facts.h"

namespace fuelsh::files {

std::string_view type_name(const Stat& stat) {
  constexpr std::string_view kNames[] = {"regular file", "directory", "symbolic link", "fifo",
                                         "character special file"};
  return stat.is_regular() && stat.size == 0 ? "regular empty file" : kNames[static_cast<size_t>(stat.type)];
}

DeviceId device_id(const Stat& stat) {
  switch (stat.device) {
    case Device::Null: return {1, 3};
    case Device::Zero: return {1, 5};
    case Device::Full: return {1, 7};
    case Device::Random: return {1, 9};
    case Device::Terminal: return {5, 0};
    default: return {};
  }
}

}  // namespace fuelsh::files
