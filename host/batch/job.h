// One line in, one line out.
#pragma once

#include <fuelsh/fuelsh.hpp>

namespace fuelsh {

// Appends the result line for the job on line `number`. False if it was not a valid job, and the result says why.
// `defaults` are also ceilings.
bool answer_job(std::string_view line, uint64_t number, const SandboxOptions& defaults, std::string& out);

// The members of a result after its id, without the braces.
void append_outcome(std::string& out, const Outcome& outcome, bool with_output);

}  // namespace fuelsh
