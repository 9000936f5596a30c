#pragma once

#include "runtime/expand/pattern.h"
#include "runtime/state/shell.h"

namespace fuelsh {

enum class PatternUse : uint8_t {
  Match,      // case and ${x/...}, which nocasematch affects
  Condition,  // [[ ]], where extglob is always on too
  ExactCase,
};

inline PatternOptions pattern_options(const Shell& shell, PatternUse use = PatternUse::Match) {
  return {use == PatternUse::Condition || shell.option(ShellOption::ExtGlob),
          use != PatternUse::ExactCase && shell.option(ShellOption::NoCaseMatch), shell.state.utf8};
}

// At slashes, or at the colons of a list of patterns. Those in brackets, as in [[:alpha:]], do not separate.
Vector<std::string_view> split_pattern(std::string_view text, char separator);

// The paths that match, sorted, as the shell's options and GLOBIGNORE have it.
Vector<String> glob(Shell& shell, std::string_view pattern);

}  // namespace fuelsh
