#pragma once

#include <string_view>

namespace fuelsh {

// The reserved words, in the order that compgen lists them.
inline constexpr std::string_view kKeywords[] = {
    "if", "then", "else", "elif",     "fi",   "case", "esac", "for", "select", "while", "until",
    "do", "done", "in",   "function", "time", "{",    "}",    "!",   "[[",     "]]",    "coproc"};

}  // namespace fuelsh
