#include "builtins/shell/printf_program.h"

#include <charconv>

#include "builtins/support/wording.h"

namespace fuelsh {

bool decode_program_escape(Process& process, std::string_view& text, EscapeStyle style, String& out) {
  const char letter = text.empty() ? '\\' : text[0];
  if (letter == 'c') return false;
  if (contains("E'?\"", letter)) {
    if (letter != '"') out += '\\';
    out += letter;
    text.remove_prefix(1);
    return true;
  }
  if (contains("xuU", letter)) {
    const size_t wanted = letter == 'x' ? 1 : letter == 'u' ? 4 : 8;
    const std::string_view digits = text.substr(1, wanted);
    uint32_t code = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr != digits.data() + wanted) {
      process.fail("missing hexadecimal number in escape");
      return false;
    }
    // C has no such names for the surrogates, nor for most of what lies below U+00A0.
    const bool basic = code < 0xA0 && code != '$' && code != '@' && code != '`';
    if (letter != 'x' && (basic || (code >= 0xD800 && code <= 0xDFFF))) {
      process.fail("invalid universal character name \\{}{:0{}x}", letter, code, wanted);
      return false;
    }
  }
  return decode_escape(text, style, out, process.utf8());
}

bool decode_program_escapes(Process& process, std::string_view text, String& out) {
  charge_bytes(text.size(), price::kHeavy);
  for (size_t slash = text.find('\\'); slash != kNowhere; slash = text.find('\\')) {
    out += text.substr(0, slash);
    text.remove_prefix(slash + 1);
    if (!decode_program_escape(process, text, EscapeStyle::Percent, out)) return false;
  }
  out += text;
  return true;
}

bool check_program_directive(Process& process, std::string_view directive, const Directive& how) {
  if (how.width == INT32_MAX || how.precision == INT32_MAX) {
    process.fail("invalid {}", how.width == INT32_MAX ? "field width" : "precision");
    return false;
  }
  if (directive == "b" || directive == "q") return true;
  const char letter = directive.empty() ? '%' : directive.back();
  const std::string_view flags = directive.substr(0, directive.find_first_not_of("-+ #0'I"));
  const auto clash = [&](char flag, std::string_view letters) {
    return contains(flags, flag) && contains(letters, letter);
  };
  if (contains("aAcdeEfFgGiosuxX", letter) && !clash('\'', "aAceEosxX") && !clash('I', "aAceEosxX") &&
      !clash('#', "cdisu") && !clash('0', "cs") && !(letter == 'c' && contains(directive, '.'))) {
    return true;
  }
  process.fail("%{}: invalid conversion specification", directive);
  return false;
}

void check_program_number(Process& process, std::string_view argument, size_t used, bool out_of_range) {
  process.fail("{}: {}", in_locale_quotes(process, argument),
               out_of_range ? "Numerical result out of range"
               : used == 0  ? "expected a numeric value"
                            : "value not completely converted");
}

}  // namespace fuelsh
