// The kinds of file that rg's -t can name.
#pragma once

#include <span>
#include <string_view>

namespace fuelsh {

struct NamedFileType {
  std::string_view name;
  std::string_view globs;  // with ", " between them
};

// In name order.
std::span<const NamedFileType> known_file_types();

}  // namespace fuelsh
