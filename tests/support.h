// What the Catch2 tests share. They run from the top of the source tree.
#pragma once

#include <fuelsh/fuelsh.hpp>

#include "tests/spec/spec_case.h"

namespace fuelsh::test {

// All that a job's result promises to repeat, as text, so that a difference is easy to read.
std::string summary(const Outcome& outcome);
std::string trap_kind(const Outcome& outcome);
Outcome run_within(const Limits& limits, const std::string& script);

// The spec cases that are not skipped.
const std::vector<spec::Case>& spec_cases();
// For running them many times over: the few that want more fuel must trap in the same way each time.
inline constexpr Limits kSpecLimits{.fuel = 3'000'000};

// Runs one of the host's programs. Only the status and the output are filled in.
Outcome run_program(std::vector<std::string> arguments, const std::string& input = "");
// The fuelsh command of this build.
std::string command_path();
Outcome run_command(std::vector<std::string> arguments, const std::string& input = "");

// Fails if the file differs from `text`. Under `./dev regen` it first rewrites the file.
void check_generated(const std::string& path, const std::string& text);

std::string read_text(const std::string& path);
std::vector<std::string> lines_of(const std::string& text);
// In name order.
std::vector<std::string> files_under(const std::string& folder);

}  // namespace fuelsh::test
