// Where printf as a program, which is GNU's, is stricter than bash's builtin.
#pragma once

#include "builtins/support/directive.h"
#include "runtime/base/escapes.h"
#include "runtime/process/process.h"

namespace fuelsh {

// As decode_escape, for the Format and Percent styles. False when the output is to stop: at \c, or after an error.
bool decode_program_escape(Process& process, std::string_view& text, EscapeStyle style, String& out);
bool decode_program_escapes(Process& process, std::string_view text, String& out);
// `directive` is all that follows the %. False, after saying so, if C's printf would not define it.
bool check_program_directive(Process& process, std::string_view directive, const Directive& how);
// Reports an argument of which only `used` bytes were a number.
void check_program_number(Process& process, std::string_view argument, size_t used, bool out_of_range);

}  // namespace fuelsh
