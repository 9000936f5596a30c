// fmt's syntax into counted strings, with only fmt's light header.
#pragma once

#include <fmt/core.h>

#include "runtime/base/memory.h"

namespace fuelsh {

// fmt 9 has only a conversion, which fmt 12 deprecates.
template <class Pattern>
fmt::string_view text_of_pattern(const Pattern& pattern) {
  if constexpr (requires { pattern.get(); }) return pattern.get();
  else return pattern;
}

void vformat_to(String& out, fmt::string_view pattern, fmt::format_args arguments);

template <class... Arguments>
void append_format(String& out, fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  vformat_to(out, text_of_pattern(pattern), fmt::make_format_args(arguments...));
}

inline void owe_for_formatting(size_t bytes) {
  owe(4 * price::kItem);
  owe_bytes(bytes, price::kScan);
}

template <class... Arguments>
String formatted(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  String out;
  vformat_to(out, text_of_pattern(pattern), fmt::make_format_args(arguments...));
  return out;
}

}  // namespace fuelsh
