// Syntaxes from before POSIX's guidelines, such as `head -5c` and `sort +1 -2`, rewritten as today's options.
#pragma once

#include "builtins/support/utility.h"

namespace fuelsh {

// If an old form starts at arguments[at], appends its new spelling and gives the number of words that it took.
using Respell = size_t (*)(Process& process, Operands arguments, size_t at, Vector<String>& words);

// Tries `respell` on each word before "--" that is no option's value, and calls `run` with the result.
Status with_old_forms(const Utility& utility, Process& process, Operands arguments, Respell respell,
                      FunctionRef<Status(Operands)> run);

template <auto Run, const auto& Table, Respell Old>
constexpr Utility utility_with_old_forms(std::string_view name, std::string_view usage, std::string_view summary,
                                         UtilityTraits traits = {}) {
  const auto run = [](const Utility& self, Process& process, Operands arguments) {
    return with_old_forms(self, process, arguments, Old,
                          [&](Operands words) { return run_with_options<Run>(Table, self, process, words); });
  };
  return {name, usage, summary, run, option_table<Table>(), traits};
}

// The edition of POSIX that _POSIX2_VERSION asks for, as a year and month.
int64_t posix_version(const Process& process);
// The editions from 2001 to 2008 took +N for a file's name.
bool allows_plus_options(const Process& process);

}  // namespace fuelsh
