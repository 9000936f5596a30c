// fmt's syntax into counted strings, with only fmt's light header.
#pragma once

#include <fmt/core.h>

#include "runtime/base/memory.h"

namespace fuelsh {

void vformat_to(String& out, fmt::string_view pattern, fmt::format_args arguments);

template <class... Arguments>
void append_format(String& out, fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  vformat_to(out, pattern, fmt::make_format_args(arguments...));
}

template <class... Arguments>
String formatted(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  String out;
  vformat_to(out, pattern, fmt::make_format_args(arguments...));
  return out;
}

}  // namespace fuelsh
