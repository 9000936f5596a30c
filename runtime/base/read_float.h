// std::from_chars for floating-point numbers, which the standard library of the WebAssembly build lacks.
#pragma once

#include <charconv>

namespace fuelsh {

// Only that build defines it.
template <class T>
std::from_chars_result read_float_by_strtod(const char* first, const char* last, T& number, std::chars_format format);

template <class T>
std::from_chars_result read_float(const char* first, const char* last, T& number,
                                  std::chars_format format = std::chars_format::general) {
#ifdef __cpp_lib_to_chars
  return std::from_chars(first, last, number, format);
#else
  return read_float_by_strtod(first, last, number, format);
#endif
}

}  // namespace fuelsh
