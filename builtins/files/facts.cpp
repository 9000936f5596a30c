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

std::optional<String> account_name(const Process& process, uint32_t id) {
  if (id == kUserId) return process.kernel().identity.user;
  return id == 0 ? std::optional<String>("root") : std::nullopt;
}

String account_name_or_number(const Process& process, uint32_t id) {
  return account_name(process, id).value_or(String(Decimal(id).view()));
}

std::optional<uint32_t> account_id(const Process& process, std::string_view name) {
  if (name == process.kernel().identity.user) return kUserId;
  if (name == "root") return 0;
  const std::optional<int64_t> number = parse_integer(name);
  if (!number || *number < 0 || *number >= UINT32_MAX) return std::nullopt;
  return static_cast<uint32_t>(*number);
}

}  // namespace fuelsh::files
