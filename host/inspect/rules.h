// What each command can do with its arguments that a survey must know of.
#pragma once

#include "host/inspect/given_options.h"

namespace fuelsh::inspect {

// False if no builtin of that name needs a rule.
bool apply_builtin_rules(Survey& survey, Words words, bool direct);
void apply_utility_rules(Survey& survey, Words words);
// Notices a script that may put a program where PATH would find it first.
void apply_text_rules(Survey& survey, std::string_view command, std::string_view text);

// Each is true of a program that it cannot read.
bool awk_may_run_commands(std::string_view program);
bool sed_may_run_commands(std::string_view script, bool extended);

inline constexpr std::string_view kRunsUnlisted = "runs commands that are not listed";

}  // namespace fuelsh::inspect
