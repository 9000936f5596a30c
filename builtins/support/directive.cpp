#include "builtins/support/directive.h"

#include "runtime/base/format.h"

namespace fuelsh {
namespace {

// Moves text up to the next directive into `literal`.
void take_literal(std::string_view& format, String& literal) {
  while (!format.empty() && (format[0] != '%' || format.starts_with("%%"))) {
    literal += format[0];
    format.remove_prefix(format[0] == '%' ? 2 : 1);
  }
}

}  // namespace

String SingleFormat::parse(std::string_view format, std::string_view letters) {
  charge_bytes(format.size(), price::kByteLoop);
  take_literal(format, before);
  if (format.empty()) return "has no % directive";
  format.remove_prefix(1);
  directive = Directive::take(format);
  if (format.starts_with('L')) format.remove_prefix(1);
  if (format.empty()) return "ends in %";
  directive.letter = format[0];
  if (!contains(letters, directive.letter)) return formatted("has unknown %{} directive", directive.letter);
  format.remove_prefix(1);
  take_literal(format, after);
  return format.empty() ? "" : "has too many % directives";
}

String format_float(const Directive& directive, long double number) {
  StringSink sink;
  directive.write_float(sink, number);
  return std::move(sink.text);
}

}  // namespace fuelsh
