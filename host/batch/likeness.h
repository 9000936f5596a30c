// Which jobs are likely to run the same parts of fuelsh.
#pragma once

#include <cstdint>
#include <string_view>

namespace fuelsh {

// A bit for each command or keyword near the start of the job's first script. It is a guess from the job's text, which
// need not be valid, and only the order of work depends on it.
uint64_t likeness_of(std::string_view job);

}  // namespace fuelsh
