// Judging a run by a job's `expect`.
#pragma once

#include "host/batch/job_format.h"

namespace fuelsh {

// Throws Error if one does not compile.
void check_patterns(const Expectation& expect, Sandbox& sandbox);
// The first way in which the run falls short, as the members of a JSON object. Empty if there is none.
std::string first_difference(const Expectation& expect, const Outcome& outcome, Sandbox& sandbox, std::string_view cwd);

}  // namespace fuelsh
