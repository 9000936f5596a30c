// Telling what a file holds from its first bytes, in the words of file 5.44.
#pragma once

#include "runtime/base/text.h"

namespace fuelsh::files {

struct ContentType {
  String description;
  std::string_view mime;
  std::string_view charset = "binary";
};

// `start` is the whole file if `complete`.
ContentType identify(std::string_view start, bool complete);

}  // namespace fuelsh::files
