#include "builtins/files/directives.h"

#include <algorithm>

#include "runtime/base/text.h"

namespace fuelsh::files {
namespace {

size_t take_count(std::string_view& format) {
  size_t count = 0;
  for (; !format.empty() && is_digit(format[0]); format.remove_prefix(1))
    count = std::min<size_t>(count * 10 + static_cast<size_t>(format[0] - '0'), INT32_MAX);
  return count;
}

}  // namespace

FieldFormat FieldFormat::take(std::string_view& format) {
  FieldFormat field;
  for (; !format.empty() && contains("-0#+ '", format[0]); format.remove_prefix(1)) {
    field.left |= format[0] == '-';
    field.zeros |= format[0] == '0';
    field.alternate |= format[0] == '#';
  }
  field.width = take_count(format);
  if (format.starts_with('.')) {
    format.remove_prefix(1);
    field.bare_point = format.empty() || !is_digit(format[0]);
    field.precision = take_count(format);
  }
  return field;
}

void FieldFormat::write_text(Writer& out, std::string_view text) const {
  text = text.substr(0, precision);
  const size_t padding = width - std::min(width, text.size());
  if (!left) out.fill(padding, ' ');
  out.write(text);
  if (left) out.fill(padding, ' ');
}

void FieldFormat::write_digits(Writer& out, std::string_view digits) const {
  const bool pads_with_zeros = zeros && !left && digits.size() < width;
  if (pads_with_zeros) out.fill(width - digits.size(), '0');
  FieldFormat{.width = pads_with_zeros ? 0 : width, .left = left}.write_text(out, digits);
}

void FieldFormat::write_number(Writer& out, uint64_t number, int base) const {
  String digits = base == 8    ? formatted("{:o}", number)
                  : base == 16 ? formatted("{:x}", number)
                               : formatted("{}", number);
  if (precision != kUnset && precision > digits.size()) {
    charge_bytes(precision, price::kCopy);
    digits.insert(0, precision - digits.size(), '0');
  }
  if (alternate && number != 0 && base != 10) digits.insert(0, base == 8 ? "0" : "0x");
  write_digits(out, digits);
}

}  // namespace fuelsh::files
