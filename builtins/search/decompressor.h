// Reading an input through gzip, bzip2 or xz, which run beside the search.
#pragma once

#include "runtime/process/process.h"

namespace fuelsh {

// Gives `use` what `tool` makes of `input`. False if the tool failed, which it has reported.
bool read_decompressed(Process& process, std::string_view tool, Reader& input, FunctionRef<void(Reader&)> use);

}  // namespace fuelsh
