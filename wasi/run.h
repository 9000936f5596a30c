// What the rest of fuelsh sees of this room.
#pragma once

#include "runtime/process/process.h"
#include "wasi/pack.h"

namespace fuelsh::wasi {

// Makes `process` run the pack's program, under the name that it was called by.
Status run_pack(Process& process, const Pack& pack, Operands arguments);

// The packs that fuelsh's own commands stand for.
inline constexpr std::string_view kInstalledPacks[] = {"python", "sqlite"};

// Which of those has this command of fuelsh's. Empty for one that needs no pack.
constexpr std::string_view installed_pack_of(std::string_view command) {
  for (const std::string_view pack : kInstalledPacks) {
    if (command.starts_with(pack)) return pack;
  }
  return {};
}

}  // namespace fuelsh::wasi
