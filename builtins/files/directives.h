// The % directives of `stat --format` and `find -printf`.
#pragma once

#include "runtime/io/writer.h"

namespace fuelsh::files {

// What comes between the % and the letter.
struct FieldFormat {
  size_t width = 0;
  size_t precision = kUnset;
  bool left = false;
  bool zeros = false;
  bool alternate = false;
  bool bare_point = false;  // a precision with no digits

  static constexpr size_t kUnset = SIZE_MAX;

  // Consumes it from `format`.
  static FieldFormat take(std::string_view& format);
  void write_text(Writer& out, std::string_view text) const;
  // In base 8, 10 or 16.
  void write_number(Writer& out, uint64_t number, int base = 10) const;
  void write_digits(Writer& out, std::string_view digits) const;
};

}  // namespace fuelsh::files
