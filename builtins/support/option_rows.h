// Rows and handlers that the option tables of several utilities have.
#pragma once

#include "builtins/support/utility.h"

namespace fuelsh {

// Short forms of --help and --version. The parser knows these rows by their names.
template <class Options>
constexpr Option<Options> help_row(char letter = 'h') {
  return {letter, "help", typename Option<Options>::Handler(), "show this text"};
}
template <class Options>
constexpr Option<Options> version_row(char letter = 'V') {
  return {letter, "version", typename Option<Options>::Handler(), "show the version"};
}

// For an option that may be repeated only with the same value. Fails with "multiple WHAT specified".
inline bool set_once(Process& process, OptionValue& stored, std::string_view value, std::string_view what) {
  if (std::exchange(stored, value).value_or(value) == value) return true;
  process.fail("multiple {} specified", what);
  return false;
}

}  // namespace fuelsh
