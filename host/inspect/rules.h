// What each command can do with its arguments that a survey must know of.
#pragma once

#include "host/inspect/given_options.h"

namespace fuelsh::inspect {

// False if no builtin of that name needs a rule.
bool apply_builtin_rules(Survey& survey, Words words, bool direct);
void apply_utility_rules(Survey& survey, Words words);

// "rm" for /bin/rm and /usr/bin/rm; any other path as it is.
std::string_view without_system_directory(std::string_view path);
// Adds a doubt wherever a finished survey shows a path by which a program on PATH may be replaced.
void doubt_replaced_programs(Survey& survey);

// Each is true of a program that it cannot read.
bool awk_may_run_commands(std::string_view program);
bool sed_may_run_commands(std::string_view script, bool extended);

inline constexpr std::string_view kRunsUnlisted = "runs commands that are not listed";

}  // namespace fuelsh::inspect
