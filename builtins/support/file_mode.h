// Permission bits as text: what chmod takes and what ls shows.
#pragma once

#include <optional>

#include "runtime/base/memory.h"
#include "runtime/vfs/stat.h"

namespace fuelsh {

// `spec` is octal, or symbolic such as "u+x,go=r". The umask limits clauses that name nobody. Nothing if it is invalid.
std::optional<uint32_t> apply_mode(std::string_view spec, uint32_t old_mode, bool is_directory, uint32_t umask);

// "drwxr-xr-x"
String mode_string(const Stat& stat);

}  // namespace fuelsh
