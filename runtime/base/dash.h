// What the parser, the compiler and the builtins all need to know of dash, which is Debian's `sh` (docs/linux.md).
#pragma once

#include <algorithm>
#include <string_view>

namespace fuelsh {

inline constexpr std::string_view kDashKeywords[] = {"!",   "case", "do", "done", "elif",  "else",  "esac", "fi",
                                                     "for", "if",   "in", "then", "until", "while", "{",    "}"};

// No function can hide one of these, the assignments before one last, and an error in one ends the shell.
inline constexpr std::string_view kDashSpecialBuiltins[] = {".",     ":",      "break", "continue", "eval",   "exec",
                                                            "exit",  "export", "local", "readonly", "return", "set",
                                                            "shift", "times",  "trap",  "unset"};

constexpr bool is_dash_keyword(std::string_view word) {
  return std::ranges::find(kDashKeywords, word) != std::end(kDashKeywords);
}

constexpr bool is_special_in_dash(std::string_view name) {
  return std::ranges::find(kDashSpecialBuiltins, name) != std::end(kDashSpecialBuiltins);
}

}  // namespace fuelsh
