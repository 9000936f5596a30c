// Reading and writing the extended-precision numbers that seq, numfmt and sort -g work in.
#pragma once

#include <optional>

#include "runtime/io/writer.h"

namespace fuelsh {

using Real = long double;

// As strtold: consumes the number that `text` starts with, if there is one.
std::optional<Real> take_real(std::string_view& text);
// The whole text must be the number.
std::optional<Real> parse_real(std::string_view text);

// One printf conversion of a number, and the text around it.
struct RealFormat {
  // Gives a message if `format` has anything but exactly one conversion from `letters`.
  String parse(std::string_view format, std::string_view letters);
  // The number alone, padded to the width.
  String render(Real number) const;

  String before;
  String after;
  String flags;
  size_t width = 0;
  int precision = -1;
  char letter = 'g';
};

}  // namespace fuelsh
