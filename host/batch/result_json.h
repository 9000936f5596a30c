// Outcomes as JSON.
#pragma once

#include <fuelsh/outcome.hpp>

namespace fuelsh {

// The members of a result after its id, without the braces.
void append_outcome(std::string& out, const Outcome& outcome, bool with_output);

}  // namespace fuelsh
