// The ways in which GNU's tools write a name so that its ends and its odd characters can be seen.
#pragma once

#include "builtins/support/utility.h"

namespace fuelsh {

// With the name `a b` and a bell:
enum class QuotingStyle : uint8_t {
  Literal,
  Shell,              // 'a b', with the bell as it is; no quotes unless a shell needs them
  ShellAlways,        //
  ShellEscape,        // 'a b'$'\a'
  ShellEscapeAlways,  //
  C,                  // "a b\a"
  CMaybe,             // the same, but without quotes unless there is an escape
  Escape,             // a b\a
  Locale,             // ‘a b\a’, or 'a b\a' outside UTF-8
  CLocale,            // ‘a b\a’, or "a b\a" outside UTF-8
};

// The characters of `special` call for quotes too, or get a backslash.
String in_style(QuotingStyle style, std::string_view name, bool utf8, std::string_view special = {});
// With ? for each character that cannot be printed.
String without_controls(std::string_view text, bool utf8);

// The argument of --quoting-style; a usage error if it is none.
std::optional<QuotingStyle> choose_quoting_style(Process& process, std::string_view name);
// From QUOTING_STYLE. Warns of a bad value.
QuotingStyle quoting_style_of_environment(Process& process, QuotingStyle otherwise);

}  // namespace fuelsh
