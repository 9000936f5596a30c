#pragma once

#include <string_view>

namespace fuelsh {

// Where the quotes or brackets that `text` starts with are closed, without parsing what they hold; or kNowhere.
size_t find_closer(std::string_view text);

}  // namespace fuelsh
