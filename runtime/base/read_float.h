// std::from_chars for floating-point numbers, which the standard library of the WebAssembly build lacks.
#pragma once

#include <charconv>

namespace fuelsh {

#ifdef __cpp_lib_to_chars
template <class T>
std::from_chars_result read_float(const char* first, const char* last, T& number,
                                  std::chars_format format = std::chars_format::general) {
  return std::from_chars(first, last, number, format);
}
#else
template <class T>
std::from_chars_result read_float(const char* first, const char* last, T& number,
                                  std::chars_format format = std::chars_format::general);
#endif

}  // namespace fuelsh
