#include "runtime/base/format.h"

// fmt is compiled in here, once: Debian has no archive of it, and loading the shared one slows every start.
#include <fmt/format-inl.h>

template auto fmt::detail::decimal_point_impl(locale_ref) -> char;
template auto fmt::detail::thousands_sep_impl(locale_ref) -> thousands_sep_result<char>;

namespace fuelsh {

void vformat_to(String& out, fmt::string_view pattern, fmt::format_args arguments) {
  fmt::basic_memory_buffer<char, fmt::inline_buffer_size, Allocator<char>> text;
  fmt::detail::vformat_to(text, pattern, arguments);
  owe_for_formatting(text.size());
  out.append(text.data(), text.size());
}

}  // namespace fuelsh
